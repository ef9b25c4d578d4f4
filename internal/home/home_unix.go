//go:build unix

package home

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// shortTempDir ignores TMPDIR, on which two clients of one daemon may differ.
func shortTempDir() string { return "/tmp" }

// CheckSocket refuses a socket in another user's folder, which could be anyone's server.
func (d Dir) CheckSocket() error {
	dir := filepath.Dir(d.Socket())
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && int(stat.Uid) != os.Geteuid() {
		return fmt.Errorf("%s belongs to another user; set JUMPSEAT_HOME to a folder of your own", dir)
	}
	return nil
}
