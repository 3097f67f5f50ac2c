package show

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableEscapes reports whether a terminal obeys ANSI sequences, which a Windows console does only when asked.
func enableEscapes(terminal *os.File) bool {
	var mode uint32
	handle := windows.Handle(terminal.Fd())
	return windows.GetConsoleMode(handle, &mode) == nil &&
		windows.SetConsoleMode(handle, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
