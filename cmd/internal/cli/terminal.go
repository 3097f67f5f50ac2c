package cli

import (
	"bufio"
	"errors"
	"os"
	"strings"

	"golang.org/x/term"
)

// terminal returns the descriptor of standard input, if there is someone there to ask.
func (a *app) terminal() (fd int, ok bool) {
	file, ok := a.Stdin.(*os.File)
	if !ok {
		return 0, false
	}
	fd = int(file.Fd())
	return fd, term.IsTerminal(fd)
}

func (a *app) confirm(what string) error {
	if _, ok := a.terminal(); !ok {
		return errors.New(what + ", and there is no terminal to ask on; pass --yes to go ahead")
	}
	a.err.Printf("Go ahead? [y/N] ")
	answer, _ := bufio.NewReader(a.Stdin).ReadString('\n') // no answer is a no
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		return errors.New("nothing was changed")
	}
	return nil
}
