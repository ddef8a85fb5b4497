package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Process is a child process that cannot outlive its parent.
type Process struct {
	cmd    *exec.Cmd
	exited chan struct{}
}

// StartProcess starts cmd, and sees to it that it is killed if this process dies first.
func StartProcess(cmd *exec.Cmd) (*Process, error) {
	return startProcess(cmd, "KILL")
}

// startProcess names the signal that the child gets when it is orphaned.
func startProcess(cmd *exec.Cmd, lastSignal string) (*Process, error) {
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	dismiss, err := onOurDeath(`kill -s "$1" "$2"; kill -s CONT "$2"`, lastSignal, strconv.Itoa(cmd.Process.Pid))
	if err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return nil, err
	}
	p := &Process{cmd: cmd, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // ExitCode reports the outcome.
		dismiss()
		close(p.exited)
	}()
	return p, nil
}

// PID is the process id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Exited is closed when the process has ended and its output has been copied.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// ExitCode waits for the process to end. It is -1 if a signal ended it.
func (p *Process) ExitCode() int {
	<-p.exited
	return p.cmd.ProcessState.ExitCode()
}

// Signal sends sig, unless the process has ended.
func (p *Process) Signal(sig syscall.Signal) { _ = p.cmd.Process.Signal(sig) }

// Kill ends the process without warning and waits for it.
func (p *Process) Kill() {
	p.Signal(syscall.SIGKILL)
	<-p.exited
}

// Freeze suspends the process. Its sockets stay open and say nothing.
func (p *Process) Freeze() {
	p.Signal(syscall.SIGSTOP)
	// The signal goes to one thread, and on a busy machine the others work on until that one gets a core.
	for p.running() && !p.stopped() {
		time.Sleep(time.Millisecond)
	}
}

// stopped reports whether no thread is left running. Without /proc it cannot tell, and says yes.
func (p *Process) stopped() bool {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/stat", p.PID()))
	return !slices.ContainsFunc(threads, func(path string) bool {
		status := statusIn(path)
		return len(status) > 0 && status[0] != "T" && status[0] != "Z"
	})
}

// statusIn returns the state, the parent and the later fields of a stat file, or none if its process has ended.
func statusIn(path string) []string {
	stat, _ := os.ReadFile(path) // "pid (name) state parent …"
	return strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
}

// Thaw undoes Freeze.
func (p *Process) Thaw() { p.Signal(syscall.SIGCONT) }

func (p *Process) running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// signalChildren reaches Postgres's backends, which leave their parent's process group.
func (p *Process) signalChildren(sig syscall.Signal) {
	if !p.running() {
		return
	}
	for _, child := range childrenOf(p.PID()) {
		if pid, err := strconv.Atoi(child); err == nil {
			_ = syscall.Kill(pid, sig) // It may just have ended.
		}
	}
}

// childrenOf reads /proc where there is one, since slim Linux images have no pgrep.
func childrenOf(pid int) []string {
	parent := strconv.Itoa(pid)
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	if len(stats) == 0 {
		out, _ := exec.Command("pgrep", "-P", parent).Output()
		return strings.Fields(string(out))
	}
	var children []string
	for _, path := range stats {
		if status := statusIn(path); len(status) > 1 && status[1] == parent {
			children = append(children, filepath.Base(filepath.Dir(path)))
		}
	}
	return children
}

// onOurDeath runs a shell script if this process ends before dismiss is called.
// The shell waits on a pipe that only we can write to, so it learns of a panic,
// a test timeout or a SIGKILL, where no deferred call would run.
func onOurDeath(script string, args ...string) (dismiss func(), err error) {
	sh := exec.Command("/bin/sh", append([]string{"-c", "read -r _ || { " + script + "; }", "testenv"}, args...)...)
	sh.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Out of reach of Ctrl-C.
	pipe, err := sh.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := sh.Start(); err != nil {
		return nil, fmt.Errorf("start a watchdog: %w", err)
	}
	return func() {
		_, _ = pipe.Write([]byte("\n"))
		_ = sh.Wait()
	}, nil
}
