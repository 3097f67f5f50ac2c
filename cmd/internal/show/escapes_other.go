//go:build !windows

package show

import "os"

func enableEscapes(*os.File) bool { return true }
