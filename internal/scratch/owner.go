package scratch

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// owner is a process.
type owner struct {
	host  string // stands for a place in which a pid means one process
	pid   int
	start string // tells it from a later one with its pid
}

const unknownStart = "0"

var self = sync.OnceValue(func() owner {
	// Containers share names, and all hosts have the same number for their first namespace.
	name, _ := os.Hostname()
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	pids, _ := os.Readlink("/proc/self/ns/pid")
	clocks, _ := os.Readlink("/proc/self/ns/time")
	host := sha256.Sum256([]byte(name + string(boot) + pids + clocks))
	o := owner{hex.EncodeToString(host[:6]), os.Getpid(), unknownStart}
	if seenAs, _ := os.Readlink("/proc/self"); seenAs == strconv.Itoa(o.pid) { // else /proc is another namespace's
		o.start, _ = statusOf(o.pid)
	}
	return o
})

func newName(prefix string) string {
	return fmt.Sprintf("%s%s-%d-%s-%s", prefix, self().host, self().pid, self().start, rand.Text()[:8])
}

var folderName = regexp.MustCompile(`^\.?hpcq-[a-z]+-([0-9a-f]{12})-([1-9]\d{0,8})-(\d+)-[2-7A-Z]{8}$`)

func ownerOf(name string) (o owner, isOurs bool) {
	match := folderName.FindStringSubmatch(name)
	if match == nil {
		return o, false
	}
	pid, err := strconv.Atoi(match[2])
	return owner{match[1], pid, match[3]}, err == nil
}

// IsName reports whether a name is that of a scratch folder.
func IsName(name string) bool { return folderName.MatchString(name) }

// IsAbandoned reports whether the owner of the folder with a name is known to have ended.
func IsAbandoned(name string) bool {
	owner, isOurs := ownerOf(name)
	return isOurs && owner.hasEnded()
}

// hasEnded can know that only of a process of this host.
func (o owner) hasEnded() bool {
	if o.host != self().host {
		return false
	} else if errors.Is(syscall.Kill(o.pid, 0), syscall.ESRCH) {
		return true
	}
	start, isZombie := statusOf(o.pid)
	isComparable := start != unknownStart && o.start != unknownStart && self().start != unknownStart
	return isComparable && (isZombie || start != o.start)
}

func statusOf(pid int) (start string, isZombie bool) {
	const state, threads, startTime = 0, 17, 19 // places after the program's name, which may hold anything
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if len(fields) <= startTime {
		return unknownStart, false
	}
	return fields[startTime], fields[state] == "Z" && fields[threads] == "1"
}
