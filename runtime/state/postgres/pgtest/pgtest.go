//go:build postgres

// Package pgtest runs a private PostgreSQL server on loopback, for tests.
package pgtest

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// The administrator's login.
const (
	User     = "admin"
	Password = "0pen-sesame-4-the-db"
)

// Server is a cluster in a temporary folder.
type Server struct {
	t        testing.TB
	dir, bin string
	// owner is who it runs as, and nil for the user of the tests.
	owner   *syscall.Credential
	port    string
	process *exec.Cmd
	exited  chan struct{}
}

// Start makes a cluster and runs it until the test ends.
func Start(t testing.TB) *Server {
	t.Helper()
	s := &Server{t: t}
	// Debian keeps the server's programs off the PATH.
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if onPath, err := exec.LookPath("initdb"); err == nil {
		found = append(found, onPath)
	}
	if len(found) == 0 {
		t.Fatal("there is no initdb; install PostgreSQL")
	}
	initdb, err := filepath.EvalSymlinks(found[len(found)-1])
	s.check(err)
	s.bin = filepath.Dir(initdb)

	s.dir, err = os.MkdirTemp("", "stackc-postgres-") // t.TempDir lies in a folder that only its user can enter
	s.check(err)
	t.Cleanup(func() { s.Crash(); s.check(os.RemoveAll(s.dir)) })
	s.check(os.WriteFile(filepath.Join(s.dir, "password"), []byte(Password), 0o644))
	if os.Geteuid() == 0 { // which PostgreSQL refuses to run as
		nobody, err := user.Lookup("nobody")
		s.check(err)
		uid, _ := strconv.Atoi(nobody.Uid)
		gid, _ := strconv.Atoi(nobody.Gid)
		s.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		s.check(os.Chown(s.dir, uid, gid))
	}
	s.output(t, "initdb", "-D", "data", "-U", User, "--pwfile", "password", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "--no-sync")
	s.Restart()
	return s
}

func (s *Server) check(err error) {
	if s.t.Helper(); err != nil {
		s.t.Fatal(err)
	}
}

func (s *Server) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.bin, name), args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = s.dir, []string{"LC_ALL=C"}, &syscall.SysProcAttr{Credential: s.owner}
	return cmd
}

func (s *Server) output(t testing.TB, name string, args ...string) string {
	text, err := s.command(name, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", name, err, text)
	}
	return string(text)
}

// Restart starts the server after a Crash, on a new port: the old may have been taken.
func (s *Server) Restart() {
	// So may the new one, before the server has bound it.
	for range 5 {
		if s.launch(); s.awaitReady() {
			return
		}
	}
	s.t.Fatalf("PostgreSQL did not start:\n%s", s.Log())
}

func (s *Server) launch() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.check(err)
	_, s.port, _ = net.SplitHostPort(listener.Addr().String())
	s.check(listener.Close())
	log, err := os.OpenFile(filepath.Join(s.dir, "log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	s.check(err)
	process, exited := s.command("postgres", "-D", "data", "-h", "127.0.0.1", "-p", s.port, "-k", "",
		"-c", "fsync=off", "-c", "shared_buffers=16MB", "-c", "log_statement=all"), make(chan struct{})
	process.Stderr = log
	s.check(process.Start())
	s.check(log.Close())
	s.process, s.exited = process, exited
	go func() {
		_ = process.Wait() // it ends by a signal
		close(exited)
	}()
}

func (s *Server) awaitReady() bool {
	for {
		select {
		case <-s.exited:
			return false
		case <-time.After(20 * time.Millisecond):
		}
		// Until then, whatever answers on the port may be someone else's.
		if status, _ := os.ReadFile(filepath.Join(s.dir, "data", "postmaster.pid")); strings.Contains(string(status), "\nready") {
			return true
		}
	}
}

// Crash ends the server and its sessions at once, with no checkpoint.
func (s *Server) Crash() {
	if s.process != nil {
		_ = s.process.Process.Signal(syscall.SIGQUIT) // it may have ended already
		<-s.exited
	}
}

// Address returns the host and port.
func (s *Server) Address() string { return "127.0.0.1:" + s.port }

// URL returns that of a database, with the administrator's password in it.
func (s *Server) URL(database string) string {
	return fmt.Sprintf("postgres://%s:%s@%s/%s", User, Password, s.Address(), database)
}

// NewDatabase returns the name of an empty database.
func (s *Server) NewDatabase(t testing.TB) string {
	name := "db_" + strings.ToLower(rand.Text())
	s.Exec(t, "postgres", "CREATE DATABASE "+name)
	return name
}

// Exec runs SQL as the administrator, and returns its last value.
func (s *Server) Exec(t testing.TB, database, sql string) (last string) {
	t.Helper()
	ctx := context.Background()
	conn, err := pgconn.Connect(ctx, s.URL(database))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(ctx) //nolint:errcheck // the work is done
	results, err := conn.Exec(ctx, sql).ReadAll()
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	for _, row := range results[len(results)-1].Rows {
		last = string(row[len(row)-1])
	}
	return last
}

// Dump returns what pg_dump makes of a database, with bytes as text where they are printable.
func (s *Server) Dump(t testing.TB, database string) string {
	return s.output(t, "pg_dump", s.URL(database)+"?options=-cbytea_output%3Descape")
}

// Log returns all that the server has logged, which includes every statement and its arguments.
func (s *Server) Log() string {
	text, err := os.ReadFile(filepath.Join(s.dir, "log"))
	s.check(err)
	return string(text)
}
