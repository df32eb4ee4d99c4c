package sandboxtest

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/inquest-eval/inquest/internal/sandbox"
)

func testIsolation(t *testing.T, s suite) {
	t.Setenv("INQUEST_TEST_HOST_SETTING", "leaked")
	shared := s.start(t, sandbox.Spec{Env: []string{"GREETING=a b\nc", "TZ=Asia/Tokyo"}})

	t.Run("ordinary user", func(t *testing.T) {
		shared.in(t).expect(`id -un; id -u; echo ~; cd; touch a /tmp/a /dev/shm/a; hostname=$(</etc/hostname); echo $hostname $(uname -n)`,
			"agent\n1000\n/home/agent\nsandbox sandbox")
	})
	t.Run("no capabilities or new privileges", func(t *testing.T) {
		b := shared.in(t)
		b.expect(`awk '/^Cap/ {print $2}' /proc/self/status | uniq; awk '/^(NoNewPrivs|Seccomp):/ {print $2}' /proc/self/status`, "0000000000000000\n1\n2")
		b.expect(`find / -xdev -type f -perm /6000`, "")
		b.refuse(`touch /tmp/closed; chmod 0 /tmp/closed; cat /tmp/closed`, "Permission denied")
	})
	t.Run("read-only root", func(t *testing.T) {
		for _, path := range []string{"/new", "/usr/bin/new", "/etc/new", "/var/tmp/new", "/dev/new", "/run/new", "/run/service/new"} {
			shared.in(t).refuse("touch "+path, "Read-only file system")
		}
	})
	t.Run("no network", func(t *testing.T) {
		tcp, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer tcp.Close()
		name := "inquest-test-" + rand.Text()
		abstract, err := net.Listen("unix", "@"+name)
		must(t, err)
		defer abstract.Close()
		b := shared.in(t)
		b.refuse(fmt.Sprintf("echo >/dev/tcp/127.0.0.1/%d", tcp.Addr().(*net.TCPAddr).Port), "Connection refused")
		b.refuse(python(`import socket; socket.socket(socket.AF_UNIX).connect("\0`+name+`")`), "Connection refused")
		b.expect(`tail -n +2 /proc/net/route`, "")
		b.refuse(python(`import socket; socket.socket(socket.AF_VSOCK)`), "not supported")
	})
	t.Run("seccomp", func(t *testing.T) {
		b := shared.in(t)
		b.refuse("unshare --user true", "Operation not permitted")
		b.expect(python(`
import ctypes, errno
libc = ctypes.CDLL(None, use_errno=True)
stack = ctypes.create_string_buffer(65536)
def show(result): print(result, errno.errorcode.get(ctypes.get_errno()))
show(libc.ptrace(0, 0, 0, 0))
show(libc.clone(libc.getpid, ctypes.byref(stack, 32768), 0x10000000 | 17, None))  # CLONE_NEWUSER
show(libc.syscall(425, 1, stack))  # io_uring_setup`), "-1 EPERM\n-1 EPERM\n-1 ENOSYS")
	})
	t.Run("no host folders, devices or processes", func(t *testing.T) {
		file := filepath.Join(t.TempDir(), "host-"+rand.Text())
		must(t, os.WriteFile(file, nil, 0o644))
		b := shared.in(t)
		b.refuse("cat "+file, "No such file")
		b.expect(`find / -path /proc -prune -o \( -type b -o -type s -o -name `+filepath.Base(file)+` \) -print`, "")
		b.expect(`find /sys /run/inquest -mindepth 1`, "")
		b.expect(`ps -e -o comm= | tail -n +2 | grep -v -x -e ps -e tail -e grep -e bash || true`, "")
	})
	t.Run("only the given environment", func(t *testing.T) {
		shared.in(t).expect(`echo "${INQUEST_TEST_HOST_SETTING-unset} $TZ $GREETING"`, "unset Asia/Tokyo a b\nc")
	})
	t.Run("image tells nothing of its builder", func(t *testing.T) {
		shared.in(t).expect(`cat /etc/resolv.conf /etc/apt/sources.list /etc/apt/sources.list.d/* /etc/ssl/private/* 2>/dev/null || true`, "")
	})
	t.Run("sandboxes of one base share nothing", func(t *testing.T) {
		first, second := s.sample(t), s.sample(t)
		first.run("echo changed >README; rm -r src; touch /tmp/mark ~/mark /dev/shm/mark")
		const look = `cat README src/main.txt; find /tmp ~ /dev/shm -mindepth 1`
		second.expect(look, "hello\nmain")
		s.sample(t).expect(look, "hello\nmain")
	})
	t.Run("read-only folders stay", func(t *testing.T) {
		b := s.start(t, sandbox.Spec{Base: s.stage(t, sampleFiles), ReadOnly: []string{"src/lib", "made/for it"}})
		for _, script := range []string{"echo >src/lib/util.txt", "rm -r src/lib", "chmod 777 src/lib", "touch 'made/for it/new'"} {
			b.refuse(script, "Read-only file system")
		}
		b.refuse("mv made elsewhere", "busy")
		b.refuse("ln src/lib/util.txt alias", "cross-device")
		b.expect("echo more >>src/main.txt; cat src/lib/util.txt", "util")
	})
}

// testGuest checks that no command can disturb the guest, although they share a user id.
func testGuest(t *testing.T, s suite) {
	t.Run("signals", func(t *testing.T) {
		b := s.sample(t)
		b.run(python(`
import ctypes, os
libc = ctypes.CDLL(None)
for _ in range(20):
    for thread in map(int, os.listdir("/proc/1/task")):
        for number in range(1, 65):
            libc.kill(thread, number)
            libc.sigqueue(thread, number, 0)
            libc.tgkill(1, thread, number)`))
		b.try("sleep 600 & kill -9 -1; kill -9 0")
		b.expect("echo alive", "alive")
	})
	t.Run("commands get default signals", func(t *testing.T) {
		s.sample(t).expect(`for name in HUP INT QUIT PIPE TERM SEGV USR1; do { sh -c "kill -$name \$\$"; } 2>/dev/null && echo ignored $name; done; true`, "")
	})
	t.Run("inspection and meddling", func(t *testing.T) {
		b := s.sample(t)
		for _, script := range []string{"echo forged >/proc/1/fd/1", "cat /proc/1/mem", "ls /proc/1/root/", "cat /proc/1/exe", "echo 0 >/proc/1/oom_score_adj"} {
			b.refuse(script, "Permission denied")
		}
		for _, script := range []string{"prlimit --pid 1 --nofile=0:0", "renice -n 19 -p 1", "chrt --idle -p 0 1", "taskset -p 1 1"} {
			b.refuse(script, "Operation not permitted")
		}
		b.expect("ulimit -n 64; ulimit -n", "64")
	})
	t.Run("a workspace closed to its own user", func(t *testing.T) {
		b := s.sample(t)
		b.run("echo new >README; chmod 0 /workspace /tmp ~")
		b.expectChanges(`file README 644 "new\n"`)
		b.expect("chmod 755 /workspace; cat README", "new")
	})
}
