// Package pgtest starts Debian's PostgreSQL on loopback for tests. A server and its files go when
// the test process ends, however it ends.
package pgtest

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
)

// nobody runs the server for root, which PostgreSQL refuses to run as.
const nobody = 65534

// janitor waits for its input to close.
const janitor = `read _; "$0" stop -D "$1/data" -m immediate; rm -rf "$1"`

// A Server is one PostgreSQL server.
type Server struct {
	bin, dir, password string
	port               int
	janitor            *exec.Cmd
	lifeline           io.Closer
}

var shared = sync.OnceValues(newServer)

// URL returns an empty database on the server that a package's tests share.
func URL(tb testing.TB) string {
	tb.Helper()
	s, err := shared()
	check(tb, err)
	name := s.create(tb)
	tb.Cleanup(func() { check(tb, s.execute(`DROP DATABASE `+name+` WITH (FORCE)`)) })
	return s.url(name)
}

// NewServer starts a server for a test that stops or restarts it.
func NewServer(tb testing.TB) *Server {
	tb.Helper()
	s, err := newServer()
	check(tb, err)
	tb.Cleanup(func() { check(tb, errors.Join(s.lifeline.Close(), s.janitor.Wait())) })
	return s
}

// URL returns an empty database.
func (s *Server) URL(tb testing.TB) string { return s.url(s.create(tb)) }

// Stop ends the server as a crash would. It recovers what was committed when it starts again.
func (s *Server) Stop(tb testing.TB) { check(tb, s.run("pg_ctl", "stop", "-m", "immediate")) }

// Start starts a stopped server on the same port, and waits for it.
func (s *Server) Start(tb testing.TB) { check(tb, s.start()) }

// Restart is Stop and Start.
func (s *Server) Restart(tb testing.TB) {
	s.Stop(tb)
	s.Start(tb)
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func newServer() (*Server, error) {
	installed, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(installed) == 0 {
		return nil, errors.New("PostgreSQL's server is not installed; make test installs it")
	}
	dir, err := os.MkdirTemp("", "pgtest")
	if err != nil {
		return nil, err
	}
	s := &Server{bin: filepath.Dir(installed[len(installed)-1]), dir: dir, password: rand.Text()}
	s.janitor = s.command("/bin/sh", "-c", janitor, filepath.Join(s.bin, "pg_ctl"), dir)
	if s.lifeline, err = s.janitor.StdinPipe(); err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(dir, "password"), []byte(s.password), 0o644); err != nil {
		return nil, err
	}
	if os.Getuid() == 0 {
		err = os.Chown(dir, nobody, nobody)
	}
	if err := cmp.Or(err, s.janitor.Start()); err != nil {
		return nil, err
	}
	// A language's collation is what most databases have, and it shows SQL that counts on the order of bytes.
	err = s.run("initdb", "--no-sync", "-U", "inquest", "--pwfile=password", "--auth=md5", "-E", "UTF8",
		"--locale=C", "--locale-provider=icu", "--icu-locale=en-US")
	if err != nil {
		return nil, err
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s.port = free.Addr().(*net.TCPAddr).Port
	return s, cmp.Or(free.Close(), s.start())
}

func (s *Server) start() error {
	err := s.run("pg_ctl", "start", "-l", "log", "-o", fmt.Sprint("-p ", s.port, " -h 127.0.0.1 -k '' -c fsync=off -c full_page_writes=off",
		" -c max_connections=300 -c shared_buffers=32MB -c wal_level=minimal -c max_wal_senders=0"))
	if err != nil {
		log, _ := os.ReadFile(filepath.Join(s.dir, "log"))
		return fmt.Errorf("%w\n%s", err, log)
	}
	return nil
}

// command is in a process group of its own, which a signal to the tests does not reach.
func (s *Server) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir, command.Env = s.dir, []string{"PATH=/usr/bin:/bin", "PGDATA=" + filepath.Join(s.dir, "data")}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if os.Getuid() == 0 {
		command.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return command
}

func (s *Server) run(program string, args ...string) error {
	if out, err := s.command(filepath.Join(s.bin, program), args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, out)
	}
	return nil
}

func (s *Server) url(database string) string {
	return fmt.Sprintf("postgres://inquest:%s@127.0.0.1:%d/%s?sslmode=disable", s.password, s.port, database)
}

func (s *Server) create(tb testing.TB) string {
	tb.Helper()
	name := "test_" + strings.ToLower(rand.Text())
	check(tb, s.execute(`CREATE DATABASE `+name))
	return name
}

func (s *Server) execute(statement string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, s.url("postgres"))
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statement)
	return errors.Join(err, conn.Close(ctx))
}
