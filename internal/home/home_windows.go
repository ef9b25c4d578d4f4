package home

import "os"

func shortTempDir() string { return os.TempDir() }

// CheckSocket has nothing to check: the profile and temporary folders are the user's own.
func (d Dir) CheckSocket() error { return nil }
