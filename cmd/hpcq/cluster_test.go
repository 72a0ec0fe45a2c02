package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hpcq/hpcq/query"
)

// onCluster is a folder with the single ingest of an HPCToolkit and a PyTorch run, beside which workers make the same.
type onCluster struct {
	*testing.T
	dir    string
	inputs []string
}

func newOnCluster(t *testing.T) onCluster {
	c := onCluster{T: t, dir: filepath.Join(t.TempDir(), "it's rank=3 ${odd} [1]{a,b}%20")}
	if err := os.Mkdir(c.dir, 0o777); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"mpi-late-rank/measurements", "opencl-two-queues/measurements", "inlined-cxx/database", "../pytorch/generated-gpu", "../pytorch/ddp-two-ranks-cpu"} {
		c.inputs = append(c.inputs, recorded(t, name))
	}
	c.must(c.ingest("one"))
	return c
}

func (c onCluster) command(args ...string) *exec.Cmd {
	command := exec.Command(binary(c.T), args...)
	command.Dir, command.Env = c.dir, append(os.Environ(), "HPCQ_CACHE="+filepath.Join(c.dir, "cache"))
	return command
}

func (c onCluster) ingest(dest string, flags ...string) *exec.Cmd {
	return c.command(slices.Concat([]string{"ingest", "-o", dest}, flags, c.inputs)...)
}

func (c onCluster) must(command *exec.Cmd) (stdout, stderr string) {
	c.Helper()
	var problems strings.Builder
	command.Stderr = &problems
	out, err := command.Output()
	if err != nil {
		c.Fatalf("%s: %v\n%s", command, err, &problems)
	}
	return string(out), problems.String()
}

func (c onCluster) wantFailure(command *exec.Cmd, text string) {
	c.Helper()
	if out, err := command.CombinedOutput(); err == nil || !strings.Contains(string(out), text) {
		c.Errorf("%s: want a failure with %q, got %v:\n%s", command, text, err, out)
	}
}

// wantSame compares manifests, which have each file's checksum.
func (c onCluster) wantSame(dest string) {
	c.Helper()
	want, _ := os.ReadFile(filepath.Join(c.dir, "one", "manifest.json"))
	if got, err := os.ReadFile(filepath.Join(c.dir, dest, "manifest.json")); err != nil || !bytes.Equal(got, want) {
		c.Errorf("%s differs from the single ingest (%v)", dest, err)
	}
}

// killWorker kills the first worker of a shard that it sees, unless done is closed before.
func (c onCluster) killWorker(shard string, done <-chan struct{}) bool {
	for {
		commands, _ := filepath.Glob("/proc/[0-9]*/cmdline")
		for _, path := range commands {
			words, _ := os.ReadFile(path)
			var pid int
			if bytes.Contains(words, []byte("\x00--shard="+shard+"\x00")) && bytes.Contains(words, []byte(c.dir)) {
				if _, err := fmt.Sscanf(path, "/proc/%d/", &pid); err == nil && syscall.Kill(pid, syscall.SIGKILL) == nil {
					return true
				}
			}
		}
		select {
		case <-done:
			return false
		case <-time.After(2 * time.Millisecond):
		}
	}
}

func TestUnderMPI(t *testing.T) {
	t.Parallel()
	// mpirun listens on every interface, so it gets a network of its own that has only the loopback.
	const mpirun = `unshare -rn sh -c 'ip link set lo up && exec "$@"' sh mpirun --allow-run-as-root --oversubscribe --mca oob_tcp_if_include lo -n 3`
	if out, err := exec.Command("sh", "-c", mpirun+" true").CombinedOutput(); err != nil && os.Getenv("HPCQ_TEST_MPI") == "" {
		t.Skipf("Open MPI cannot be run: %s", out)
	}
	c := newOnCluster(t)
	const killsLast = ` sh -c '[ $OMPI_COMM_WORLD_RANK != 2 ] && exec "$@"; until [ -d mpi.parts/0.hpcq ]; do sleep 0.1; done; kill -9 $$' sh`
	c.wantFailure(c.ingest("mpi", "--launcher", mpirun+killsLast), "2 of 3. Run the sharded ingest again")
	if _, log := c.must(c.ingest("mpi", "--launcher", mpirun)); !strings.Contains(log, "it was there already") {
		t.Errorf("no part was kept:\n%s", log)
	}
	c.wantSame("mpi")
}

func TestASecondLauncherLeavesThePartsOfTheFirstAlone(t *testing.T) {
	t.Parallel()
	c := newOnCluster(t)
	const launcher = "PMI_RANK=0 PMI_SIZE=1"
	start := func(command *exec.Cmd, until string) (log *bufio.Scanner) {
		pipe, err := command.StderrPipe()
		if err = cmp.Or(err, command.Start()); err != nil {
			t.Fatal(err)
		}
		for log = bufio.NewScanner(pipe); !strings.Contains(log.Text(), until); {
			if !log.Scan() {
				t.Errorf("%s never said %q", command, until)
				break
			}
		}
		return log
	}
	finish := func(command *exec.Cmd, log *bufio.Scanner) (said string, _ error) {
		for log.Scan() {
			said += log.Text()
		}
		return said, command.Wait()
	}
	first := c.ingest("both", "--launcher", launcher+` sh -c '"$@" && echo paused && until [ -e resume ]; do sleep 0.05; done' sh`)
	firstLog := start(first, "paused")
	second := c.command("ingest", c.inputs[0], "-o", "both", "--launcher", launcher)
	secondLog := start(second, "waiting for another ingest")
	if err := os.WriteFile(filepath.Join(c.dir, "resume"), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	if said, err := finish(first, firstLog); err != nil {
		t.Errorf("the first: %v: %s", err, said)
	}
	if said, err := finish(second, secondLog); err == nil || !strings.Contains(said, "--force") {
		t.Errorf("the second: %v: %s", err, said)
	}
	c.wantSame("both")
}

// forSmallData spares the time of compiling what runs once, on a few rows.
const forSmallData = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dspark.sql.codegen.wholeStage=false -Dspark.sql.codegen.factoryMode=NO_CODEGEN -Dspark.sql.adaptive.enabled=false"

// TestOnSpark starts one server for all that is asked of it, as that takes long.
func TestOnSpark(t *testing.T) {
	t.Parallel()
	home := os.Getenv("HPCQ_TEST_SPARK")
	if home == "" {
		t.Skip("HPCQ_TEST_SPARK does not name the folder of a Spark")
	}
	c, state := newOnCluster(t), t.TempDir()
	script := func(action string) string {
		command := exec.Command("../../scripts/local-spark", action)
		command.Env = append(os.Environ(), "SPARK_HOME="+home, "HPCQ_SPARK_STATE="+state, "SPARK_SUBMIT_OPTS="+forSmallData)
		out, _ := c.must(command)
		return strings.TrimSpace(out)
	}
	t.Cleanup(func() { script("stop") })
	engine := script("start")

	done, killed := make(chan struct{}), make(chan bool, 1)
	go func() { killed <- c.killWorker("1/3", done) }()
	func() {
		defer close(done)
		c.must(c.ingest("spark", "--engine", engine, "--shards", "3"))
	}()
	if c.wantSame("spark"); !<-killed {
		t.Error("no worker was killed")
	}

	c.wantFailure(c.command("ingest", "absent", "--engine", engine, "--shards", "1"), "absent: no such file or directory")
	tryListed(t, "clusters.md", "--engine ", "engine="+engine, "spark://head:15002", engine)
	c.compareViews(engine)
	c.compareCookbook(engine)
	c.wantFailure(c.command("sql", "one", "--engine", engine, "WITH x AS (FROM run) INSERT /**/ INTO run FROM x"), "runs only queries")
	c.wantFailure(c.command("sql", "one", "--engine", engine, "FROM callers('main')"), "callers exists only without --engine")
	script("stop")
	c.wantFailure(c.command("sql", "one", "--engine", engine, "SELECT 1"), "no Spark Connect server answers")
}

// results returns the rows of each statement as text, with numbers to 12 digits unless they are whole.
func (c onCluster) results(sql string, args ...string) (all [][]string) {
	c.Helper()
	command := c.command(append(args, "--format", "json")...)
	command.Stdin = strings.NewReader(sql)
	out, _ := c.must(command)
	decoder := json.NewDecoder(strings.NewReader(out))
	for decoder.UseNumber(); decoder.More(); {
		var rows []map[string]any
		if err := decoder.Decode(&rows); err != nil {
			c.Fatal(err)
		}
		texts := make([]string, len(rows))
		for i, row := range rows {
			for name, value := range row {
				if number, ok := value.(json.Number); ok && strings.ContainsAny(string(number), ".e") {
					float, _ := number.Float64()
					row[name] = fmt.Sprintf("%.12g", float)
				}
			}
			texts[i] = fmt.Sprint(row)
		}
		all = append(all, texts)
	}
	return all
}

func (c onCluster) compareViews(engine string) {
	views := query.SparkViews()
	sql := "FROM " + strings.Join(views, "; FROM ")
	want, got := c.results(sql, "sql", "one"), c.results(sql, "sql", "spark", "--engine", engine)
	for i, view := range views {
		slices.Sort(want[i]) // no recorded run has loops, which differ from lines in a word
		if slices.Sort(got[i]); len(want[i]) == 0 && view != "loops" || !slices.Equal(got[i], want[i]) {
			c.Errorf("view %s has %d rows in DuckDB, and %d others on Spark", view, len(want[i]), len(got[i]))
		}
	}
}

func (c onCluster) compareCookbook(engine string) {
	page, _ := os.ReadFile("../../docs/cookbook.md")
	compared := 0
	for _, match := range recipe.FindAllStringSubmatch(string(page), -1) {
		if sql, input := match[2], strings.Fields(match[3])[1]; strings.Contains(sql, "\n-- portable\n") {
			want, got := c.results(sql, "sql", recorded(c.T, input)), c.results(sql, "sql", recorded(c.T, input), "--engine", engine)
			if compared++; !slices.EqualFunc(got, want, slices.Equal) {
				c.Errorf("%s\nSpark:  %v\nDuckDB: %v", sql, got, want)
			}
		}
	}
	if compared == 0 {
		c.Error("the cookbook has no portable query")
	}
}
