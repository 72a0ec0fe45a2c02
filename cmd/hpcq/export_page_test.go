package main

import (
	"context"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
)

// browse opens a page in Chromium, inside testdata/page.html, which works it as a reader would and returns what it saw.
func browse(t *testing.T, page, scenario string) map[string]string {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not installed")
	}
	driver, err := filepath.Abs("testdata/page.html")
	if err != nil {
		t.Fatal(err)
	}
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--user-data-dir=" + t.TempDir(), "--allow-file-access-from-files", "--dump-dom", "file://" + driver + "?" + scenario + "#" + page,
	}
	if os.Geteuid() == 0 { // it does not start otherwise
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	dom, err := exec.CommandContext(ctx, chromium, args...).Output()
	seen := regexp.MustCompile(`(?s)<pre id="seen">(.+)</pre>`).FindSubmatch(dom)
	if err != nil || seen == nil {
		t.Fatalf("%v: %s", err, dom)
	}
	return decode[map[string]string](t, []byte(html.UnescapeString(string(seen[1]))))
}

func wantSeen(t *testing.T, seen, want map[string]string) {
	t.Helper()
	for what, text := range want {
		if seen[what] != text {
			t.Errorf("%s:\n got %s\nwant %s", what, seen[what], text)
		}
	}
	if seen["errors"] != "" {
		t.Error(seen["errors"])
	}
}

func written(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestPageWithMarkupInNames(t *testing.T) {
	const (
		scope  = `</script><img src=x onerror="top.injected=1">`
		kernel = `<!--<script>&amp;'"`
		gpu    = `<svg onload=top.injected=1>`
	)
	event := func(cat, name string, tid, ts, dur, correlation int) string {
		return fmt.Sprintf(`{"ph":"X","cat":%q,"name":%q,"pid":1,"tid":%d,"ts":%d,"dur":%d,"args":{"correlation":%d}}`, cat, name, tid, 1000+ts, dur, correlation)
	}
	trace := `{"deviceProperties":[{"name":` + strconv.Quote(gpu) + `}],"traceEvents":[` + strings.Join([]string{
		event("user_annotation", scope, 1, 0, 500, 0), event("cuda_runtime", "cudaLaunchKernel", 1, 10, 5, 1), event("kernel", kernel, 7, 20, 300, 1),
		event("user_annotation", "other", 1, 500, 500, 0), event("cuda_runtime", "cudaLaunchKernel", 1, 510, 5, 2), event("kernel", "small", 7, 520, 50, 2),
		event("kernel", "small", 7, 700, 50, 3),
	}, ",") + `]}`
	page := filepath.Join(t.TempDir(), "page.html")
	hpcq(t, "export", ingested(t, written(t, "<b>trace.json", trace)), "-o", page)

	wantSeen(t, browse(t, page, "whole"), map[string]string{
		"foreign elements": "0", "requests": "0", "injected": "undefined",
		"scope":    "Recorded: 1 process, 1 thread, 1 GPU stream. GPU: " + gpu + ".",
		"problems": "<b>trace.json: 1 GPU operation without a launch in the file",
		"flame":    "all: 400 µs 100|" + scope + " 75|other 13|<unlinked> 13|cudaLaunchKernel 75|cudaLaunchKernel 13|small 13|" + kernel + " 75|small 13",
		"tip":      scope + "|annotation|inclusive 300 µs, 75.0%|exclusive 0 ns, 0.0%",
		"zoomed":   "all: 400 µs 100|" + scope + " 100|cudaLaunchKernel 100|" + kernel + " 100",
		"kernels":  kernel + "|300 µs|75.0%|1|300 µs / small|100 µs|25.0%|2|50.0 µs",
		"sorted":   "small|100 µs|25.0%|2|50.0 µs / " + kernel + "|300 µs|75.0%|1|300 µs",
		"found":    "100 µs, 25.0% of all; small|small",
		"metric":   "all: 1.00 ms 100",
		"painted":  "true,false", "block": kernel, "window": "500 µs to 750 µs (250 µs)", "clicked": "small",
	})
}

func TestPageOfALargeTreeIsBounded(t *testing.T) {
	var stacks strings.Builder
	for i := range 40_000 {
		fmt.Fprintf(&stacks, "main;f%d;g%d 1\n", i%200, i)
	}
	stacks.WriteString("main;hot 60000\n")
	page := exported(t, ingested(t, written(t, "x.folded", stacks.String())), "page.html")
	wantSeen(t, browse(t, page, "first"), map[string]string{
		"sections": "Flame graph|Functions", "named": "all: 100 k|main|hot", "note": "The 10,203 smallest nodes",
	})
}
