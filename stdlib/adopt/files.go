package adopt

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/stackc/stackc/compiler/port"
	"github.com/stackc/stackc/compiler/source"
)

// isWritten reports whether dir has the file already, as after an adoption that was cut short.
func isWritten(dir string, file port.File) bool {
	present, err := source.ReadFile(filepath.Join(dir, file.Path))
	return err == nil && bytes.Equal(present, file.Data)
}

// CheckVacant refuses a folder that has something else where a file is to go.
func (p *Ported) CheckVacant(dir string) error {
	var obstacles []error
	for _, file := range p.Files {
		path := filepath.Join(dir, file.Path)
		if _, err := os.Lstat(path); err == nil && !isWritten(dir, file) {
			obstacles = append(obstacles, fmt.Errorf("%s exists; move it, or adopt into another folder", path))
		}
	}
	return errors.Join(obstacles...)
}

// Write writes the files into dir and then calls commit. If either fails, it takes
// back what it made. It overwrites nothing, and follows no link out of dir.
func (p *Ported) Write(dir string, commit func() error) (err error) {
	var made []string
	defer func() {
		for _, path := range slices.Backward(made) {
			if err != nil {
				_ = os.Remove(path) // a folder that has gained something else stays
			}
		}
	}()
	made = absentFolders(dir)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, file := range p.Files {
		if isWritten(dir, file) {
			continue
		}
		path := filepath.Join(dir, file.Path)
		made = append(made, absentFolders(filepath.Dir(path))...)
		out, err := createIn(root, file.Path)
		if err == nil {
			made = append(made, path)
			_, err = out.Write(file.Data)
			err = errors.Join(err, out.Close())
		}
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", path, err)
		}
	}
	return commit()
}

func createIn(root *os.Root, path string) (*os.File, error) {
	if err := root.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	return root.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

// absentFolders returns the folders that making dir would make, outermost first.
func absentFolders(dir string) []string {
	if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) || filepath.Dir(dir) == dir {
		return nil
	}
	return append(absentFolders(filepath.Dir(dir)), dir)
}
