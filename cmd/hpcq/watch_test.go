package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A watched hpcq stops at each call to the file system, and the test decides what becomes of the call. That
// takes the kernel's seccomp notifications, as strace counts calls by thread, and Go moves between threads.

var watchedProgram = flag.String("program", "", "watch this `hpcq` in place of the one under test")

var watchedCalls = map[int32]string{
	unix.SYS_OPENAT: "open", unix.SYS_WRITE: "write", unix.SYS_PWRITE64: "write", unix.SYS_FSYNC: "sync", unix.SYS_CLOSE: "close",
	unix.SYS_MKDIRAT: "mkdir", unix.SYS_RENAMEAT: "rename", unix.SYS_RENAMEAT2: "exchange", unix.SYS_LINKAT: "link", unix.SYS_UNLINKAT: "remove",
}

// watchedMain is main, once it has sent its parent the descriptor on which its calls wait.
func watchedMain() {
	const toParent = 3
	filter := []unix.SockFilter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}}
	for number := range watchedCalls {
		filter = append(filter, unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ, K: uint32(number), Jf: 1}, unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_USER_NOTIF})
	}
	filter = append(filter, unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW})
	runtime.LockOSThread()
	_ = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) // else the next call fails
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER,
		unix.SECCOMP_FILTER_FLAG_NEW_LISTENER|unix.SECCOMP_FILTER_FLAG_TSYNC|unix.SECCOMP_FILTER_FLAG_TSYNC_ESRCH,
		uintptr(unsafe.Pointer(&unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]})))
	if errno != 0 || unix.Sendmsg(toParent, []byte{0}, unix.UnixRights(int(listener)), nil, 0) != nil {
		os.Exit(1)
	}
	runtime.UnlockOSThread()
	if other := os.Getenv("HPCQ_TEST_PROGRAM"); other != "" {
		panic(syscall.Exec(other, os.Args, os.Environ()))
	}
	main()
}

// call is one that waits. Its paths are relative to the site.
type call struct {
	name     string // as in watchedCalls, or "create" for an open that may write
	path, to string
	process  *os.Process
}

func (c call) String() string { return strings.TrimSpace(c.name + " " + c.path + " " + c.to) }

// site is a folder for hpcq to work in, which holds its cache and temporary files too.
type site string

func newSite(t *testing.T) site {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	mustDo(t, errors.Join(err, os.Mkdir(dir+"/tmp", 0o777), os.Mkdir(dir+"/cache", 0o777)))
	return site(dir)
}

func mustDo(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s site) path(name string) string { return filepath.Join(string(s), name) }

// ending is how a command has ended. Its status is -1 if a signal has killed it.
type ending struct {
	status         int
	stdout, stderr string
}

// command splits a line at its spaces, and puts testdata/ for $DATA.
func (s site) command(t *testing.T, program, line string) (*exec.Cmd, func() ending) {
	args := strings.Fields(line)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], "$DATA", recorded(t, ".."))
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = string(s), &stdout, &stderr
	// A signal would make a call that waits start anew.
	cmd.Env = append(os.Environ(), "GODEBUG=asyncpreemptoff=1", "TMPDIR="+s.path("tmp"), "HPCQ_CACHE="+s.path("cache"), "HPCQ_TEST_PROGRAM="+*watchedProgram)
	return cmd, func() ending {
		_ = cmd.Wait() // the status tells
		return ending{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
	}
}

// run runs hpcq to its end.
func (s site) run(t *testing.T, line string) ending {
	t.Helper()
	if *watchedProgram != "" {
		return s.watch(t, line, func(call) syscall.Errno { return 0 })
	}
	cmd, wait := s.command(t, binary(t), line)
	mustDo(t, cmd.Start())
	return wait()
}

func (s site) mustRun(t *testing.T, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if end := s.run(t, line); end.status != 0 {
			t.Fatalf("hpcq %s: %+v", line, end)
		}
	}
}

// watch runs hpcq, and asks decide about each of its calls within the site: 0 lets the call go on.
func (s site) watch(t *testing.T, line string, decide func(call) syscall.Errno) ending {
	t.Helper()
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	mustDo(t, err)
	ours, theirs := os.NewFile(uintptr(pair[0]), ""), os.NewFile(uintptr(pair[1]), "")
	defer ours.Close()
	cmd, wait := s.command(t, filepath.Join(filepath.Dir(binary(t)), "watched-hpcq"), line)
	cmd.ExtraFiles = []*os.File{theirs}
	mustDo(t, errors.Join(cmd.Start(), theirs.Close()))
	control := make([]byte, unix.CmsgSpace(4))
	_, size, _, _, err := unix.Recvmsg(pair[0], make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
	messages, _ := unix.ParseSocketControlMessage(control[:size])
	if err != nil || len(messages) == 0 {
		t.Skipf("this kernel gives no seccomp notifications: %+v", wait())
	}
	descriptors, err := unix.ParseUnixRights(&messages[0])
	mustDo(t, err)
	listener := os.NewFile(uintptr(descriptors[0]), "")
	defer listener.Close()

	ended := make(chan ending, 1)
	go func() { ended <- wait() }()
	var written []string
	for {
		state := []unix.PollFd{{Fd: int32(descriptors[0]), Events: unix.POLLIN}}
		if _, err := unix.Poll(state, -1); err == nil && state[0].Revents&unix.POLLHUP != 0 {
			return <-ended
		}
		var n notification
		if state[0].Revents&unix.POLLIN == 0 || ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&n)) != 0 {
			continue
		}
		reply := response{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
		c, isWithin := s.describe(&n)
		if c.process = cmd.Process; c.name == "create" {
			written = append(written, c.path)
		}
		if isWithin && (c.name != "close" || slices.Contains(written, c.path)) {
			if errno := decide(c); errno != 0 {
				reply = response{id: n.id, errno: -int32(errno)}
			}
		}
		_ = ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&reply)) // the caller may be dead
	}
}

// The structs of seccomp_unotify(2).
type (
	notification struct {
		id        uint64
		thread, _ uint32
		number, _ int32
		_         uint64
		args      [6]uint64
	}
	response struct {
		id    uint64
		_     int64
		errno int32
		flags uint32
	}
)

func ioctl(file *os.File, request uintptr, argument unsafe.Pointer) syscall.Errno {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, file.Fd(), request, uintptr(argument))
	return errno
}

func (s site) describe(n *notification) (c call, isWithin bool) {
	switch c.name = watchedCalls[n.number]; c.name {
	case "write", "sync", "close":
		c.path = n.file(0)
	case "rename", "exchange", "link":
		c.path, c.to = n.path(0), strings.TrimPrefix(n.path(2), string(s)+"/")
	default:
		if c.path = n.path(0); c.name == "open" && n.args[2]&unix.O_ACCMODE != unix.O_RDONLY {
			c.name = "create"
		}
	}
	relative, err := filepath.Rel(string(s), c.path)
	c.path = relative
	return c, err == nil && filepath.IsLocal(relative)
}

// file returns the path of the descriptor in an argument.
func (n *notification) file(argument int) string {
	link := fmt.Sprintf("/proc/%d/fd/%d", n.thread, int32(n.args[argument]))
	if int32(n.args[argument]) == unix.AT_FDCWD {
		link = fmt.Sprintf("/proc/%d/cwd", n.thread)
	}
	path, _ := os.Readlink(link)
	return path
}

// path joins the folder in an argument and the name in the next.
func (n *notification) path(argument int) string {
	text := make([]byte, 1024)
	local := unix.Iovec{Base: &text[0]}
	local.SetLen(len(text))
	_, _ = unix.ProcessVMReadv(int(n.thread), []unix.Iovec{local}, []unix.RemoteIovec{{Base: uintptr(n.args[argument+1]), Len: len(text)}}, 0) // a part will do
	name := unix.ByteSliceToString(text)
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(n.file(argument), name)
}
