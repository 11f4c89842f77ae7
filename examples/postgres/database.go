//go:build unix

// This file runs the scratch PostgreSQL. A real service has none of it.

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	probePause = 5 * time.Millisecond
	// dyingTime is how long the processes of a killed database may take to end.
	dyingTime = 5 * time.Second
)

type database struct {
	address   string
	folder    string
	temporary bool
	programs  string
	owner     *syscall.Credential // nil unless we are root, as whom PostgreSQL won't run
	server    *exec.Cmd
	exited    chan error
}

// findPrograms returns the folder of PostgreSQL's programs: on the PATH, or where Debian puts them.
func findPrograms() (string, error) {
	if initdb, err := exec.LookPath("initdb"); err == nil {
		return filepath.Dir(initdb), nil
	}
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); found != nil {
		return filepath.Dir(found[len(found)-1]), nil
	}
	return "", errors.New("initdb is not on the PATH: install PostgreSQL, from Debian or conda-forge")
}

// startDatabase starts PostgreSQL on a socket in the folder, which it fills first if that is new.
func startDatabase(ctx context.Context, folder string, synchronousCommit bool) (*database, error) {
	programs, err := findPrograms()
	if err != nil {
		return nil, err
	}
	d := &database{programs: programs, temporary: folder == ""}
	if d.temporary {
		folder, err = os.MkdirTemp("", "postgres")
	}
	if err == nil {
		d.folder, err = filepath.Abs(folder)
	}
	if err == nil {
		err = d.start(ctx, synchronousCommit)
	}
	if err != nil {
		d.stop()
		return nil, err
	}
	return d, nil
}

func (d *database) start(ctx context.Context, synchronousCommit bool) error {
	lock, err := d.claimFolder()
	if err != nil {
		return err
	}
	defer lock.Close()
	cluster := filepath.Join(d.folder, "cluster")
	if _, err := os.Stat(cluster); err != nil {
		if output, err := d.command("initdb", "-D", cluster, "-U", "deals", "-A", "trust", "--no-sync", "--no-locale").CombinedOutput(); err != nil {
			return fmt.Errorf("initdb in %s: %w\n%s", d.folder, err, output)
		}
	}
	// After a kill these name a process that may not have been reaped yet. The lock shows that it is dead.
	_ = os.Remove(filepath.Join(cluster, "postmaster.pid"))
	_ = os.Remove(filepath.Join(d.folder, ".s.PGSQL.5432.lock"))
	// A kill leaves the operating system's cache intact, so a scratch database can do without fsync.
	server := d.command("postgres", "-D", cluster, "-p", "5432", "-k", d.folder, "-c", "listen_addresses=", "-c", "fsync=off",
		"-c", "shared_buffers=16MB", "-c", "autovacuum_naptime=10", "-c", "log_min_messages=fatal",
		"-c", "synchronous_commit="+strconv.FormatBool(synchronousCommit))
	server.Stderr, server.ExtraFiles = os.Stderr, []*os.File{lock}
	if err := server.Start(); err != nil {
		return err
	}
	d.server, d.exited = server, make(chan error, 1)
	go func() {
		d.exited <- server.Wait()
		close(d.exited)
	}()
	d.address = fmt.Sprintf("host='%s' port=5432 user=deals dbname=postgres", d.folder)
	return d.awaitConnection(ctx)
}

// claimFolder returns a lock that every process of the database inherits, and so waits for those of a killed one to end.
func (d *database) claimFolder() (*os.File, error) {
	_, err := os.Stat(filepath.Join(d.folder, "lock"))
	if entries, _ := os.ReadDir(d.folder); err != nil && len(entries) > 0 {
		return nil, fmt.Errorf("%s holds something else: give --data a new folder", d.folder)
	}
	if err := errors.Join(os.MkdirAll(d.folder, 0o700), d.handOver()); err != nil {
		return nil, err
	}
	lock, err := os.Create(filepath.Join(d.folder, "lock"))
	if err != nil {
		return nil, err
	}
	for began := time.Now(); syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil; time.Sleep(probePause) {
		if time.Since(began) > dyingTime {
			return nil, errors.Join(fmt.Errorf("another database is running in %s", d.folder), lock.Close())
		}
	}
	return lock, nil
}

// handOver gives the folder to the user nobody, if we are root.
func (d *database) handOver() error {
	if os.Geteuid() != 0 {
		return nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return err
	}
	uid, _ := strconv.Atoi(nobody.Uid) // they are numbers on Unix
	gid, _ := strconv.Atoi(nobody.Gid)
	d.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return os.Chown(d.folder, uid, gid)
}

func (d *database) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(d.programs, program), args...)
	cmd.Dir, cmd.SysProcAttr = d.folder, &syscall.SysProcAttr{Credential: d.owner}
	return cmd
}

func (d *database) awaitConnection(ctx context.Context) error {
	for {
		connection, err := pgx.Connect(ctx, d.address)
		if err == nil {
			return connection.Close(ctx)
		}
		select {
		case status := <-d.exited:
			return errors.Join(errors.New("PostgreSQL ended as it started"), status)
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(probePause):
		}
	}
}

func (d *database) stop() {
	if d.server != nil {
		_ = d.server.Process.Signal(syscall.SIGINT) // a fast shutdown, unless it has ended already
		<-d.exited
	}
	if d.temporary {
		_ = os.RemoveAll(d.folder)
	}
}
