package testenv

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"

	_ "github.com/lib/pq" // for CREATE DATABASE
)

// PostgresOptions changes a server's settings. The zero value is as durable as a stock installation.
type PostgresOptions struct {
	// NoSync stops waiting for the disk. Commits still survive Kill, which
	// spares the operating system, but timings mean nothing.
	NoSync bool
	// Settings are further lines of postgresql.conf.
	Settings map[string]string
}

// Postgres is a private Postgres server. NewDatabase is safe for concurrent use;
// the methods that start and stop the server are not.
type Postgres struct {
	server
	binDir    string
	options   PostgresOptions
	owner     *syscall.Credential // nil unless we are root
	databases atomic.Int64
}

// StartPostgres makes an empty cluster and starts it. The caller must Stop it.
func StartPostgres(options PostgresOptions) (*Postgres, error) {
	return startPostgres(options, (*Postgres).initData)
}

// startPostgres starts a server on the data that makeData puts into its directory.
func startPostgres(options PostgresOptions, makeData func(*Postgres) error) (*Postgres, error) {
	p, err := preparePostgres(options, makeData)
	if err != nil {
		return nil, err
	}
	if err := p.Start(); err != nil {
		p.removeDir()
		return nil, err
	}
	return p, nil
}

func preparePostgres(options PostgresOptions, makeData func(*Postgres) error) (*Postgres, error) {
	binary, err := findBinary("postgres")
	if err != nil {
		return nil, err
	}
	s, err := newServer("postgres")
	if err != nil {
		return nil, err
	}
	p := &Postgres{server: s, binDir: filepath.Dir(binary), options: options}
	if err = p.takeDir(); err == nil {
		err = makeData(p)
	}
	if err != nil {
		p.removeDir()
		return nil, err
	}
	return p, nil
}

// URL leads to the server's default database, as its superuser.
func (p *Postgres) URL() string { return p.url("postgres") }

// NewDatabase creates an empty database and returns its URL.
func (p *Postgres) NewDatabase() (string, error) { return p.CopyDatabase(p.url("template1")) }

// CopyDatabase copies one of the server's databases, to which nobody may be connected, and returns the copy's URL.
func (p *Postgres) CopyDatabase(original string) (string, error) {
	template, _, _ := strings.Cut(path.Base(original), "?")
	name := fmt.Sprintf("seckill_%d", p.databases.Add(1))
	if err := p.exec("CREATE DATABASE " + name + " TEMPLATE " + template); err != nil {
		return "", fmt.Errorf("create a database: %w", err)
	}
	return p.url(name), nil
}

// Start brings a killed server back on the same port, and waits until it has recovered.
func (p *Postgres) Start() error {
	args := []string{
		"-D", "data", "-p", strconv.Itoa(p.port),
		"-c", "listen_addresses=127.0.0.1",
		"-c", "unix_socket_directories=",
		"-c", "max_connections=300",
	}
	if p.options.NoSync {
		args = append(args, "-c", "fsync=off")
	}
	for name, value := range p.options.Settings {
		args = append(args, "-c", name+"="+value)
	}
	return p.launch(p.command("postgres", args...), "QUIT", "database system is ready to accept")
}

// Kill crashes the server: no checkpoint, and no goodbye to clients. The data stays for Start.
func (p *Postgres) Kill() {
	// The postmaster is held so that it forks no more, then gets SIGQUIT in
	// place of SIGKILL so that it returns its shared memory to the system.
	p.process.Freeze()
	p.process.signalChildren(syscall.SIGKILL)
	p.process.Signal(syscall.SIGQUIT)
	p.process.Thaw()
	<-p.process.Exited()
}

// Freeze suspends the server and all its backends. Connections stay open and say nothing.
func (p *Postgres) Freeze() {
	p.process.Freeze()
	p.process.signalChildren(syscall.SIGSTOP)
}

// Thaw undoes Freeze.
func (p *Postgres) Thaw() {
	p.process.signalChildren(syscall.SIGCONT)
	p.process.Thaw()
}

// Stop ends the server for good and deletes its data.
func (p *Postgres) Stop() {
	p.Kill()
	p.removeDir()
}

func (p *Postgres) url(database string) string {
	return fmt.Sprintf("postgres://postgres@%s/%s?sslmode=disable", p.Addr(), database)
}

func (p *Postgres) exec(statement string) error {
	db, err := sql.Open("postgres", p.URL())
	if err != nil {
		return err
	}
	defer db.Close()
	_, err = db.Exec(statement)
	return err
}

// takeDir gives the directory to the user that the server runs as, since Postgres refuses to run as root.
func (p *Postgres) takeDir() (err error) {
	if os.Geteuid() != 0 {
		return nil
	}
	if p.owner, err = unprivilegedUser(); err != nil {
		return err
	}
	return os.Chown(p.dir, int(p.owner.Uid), int(p.owner.Gid))
}

func (p *Postgres) initData() error {
	return p.Run("initdb", "--pgdata=data", "--no-sync", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C")
}

// copyDataTo is several times faster than initData. The copies share one system identifier. p must not be running.
func (p *Postgres) copyDataTo(other *Postgres) error {
	_, err := Stdout(exec.Command("cp", "-Rp", filepath.Join(p.dir, "data"), other.dir))
	return err
}

// Run runs one of Postgres's programs, such as pg_dump, in the server's directory.
func (p *Postgres) Run(program string, args ...string) error {
	_, err := Stdout(p.command(program, args...))
	return err
}

func (p *Postgres) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(p.binDir, name), args...)
	cmd.Dir = p.dir
	cmd.Env = []string{"LC_ALL=C", "PATH=" + os.Getenv("PATH")} // English logs, and none of the caller's PG… variables.
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: p.owner}
	return cmd
}

func unprivilegedUser() (*syscall.Credential, error) {
	for _, name := range []string{"postgres", "nobody"} {
		u, err := user.Lookup(name)
		if err != nil {
			continue
		}
		uid, uidErr := strconv.Atoi(u.Uid)
		gid, gidErr := strconv.Atoi(u.Gid)
		return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, errors.Join(uidErr, gidErr)
	}
	return nil, errors.New("running as root, and there is no postgres or nobody user to run Postgres as")
}
