package headless

import "syscall"

// inGroup puts a child into a process group, and has the kernel kill it when this process dies.
func inGroup(group int) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pgid: group, Pdeathsig: syscall.SIGKILL}
}
