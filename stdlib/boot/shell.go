package boot

import (
	"errors"
	"io"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stackc/stackc/compiler/diag"
)

const (
	// maxFrames is how deep the parser may go: some hundreds of levels of a script.
	maxFrames = 5000
	// maxUnchecked is how many bytes it may read between looks at its depth.
	maxUnchecked = 8 << 10
	lineEndHint  = "save it with LF line ends; in git, set eol=lf for it in .gitattributes"
)

// shellFault puts a complaint of the parser in the author's terms, and quotes
// nothing of the script. A complaint that is not listed is about something that
// a shell reads only if it gets there, such as arithmetic, and is passed over.
type shellFault struct {
	complaint, message, hint string
	// fatal is set if every shell stops there.
	fatal bool
}

const (
	strayHint   = "remove it, or look above for the line that should open it"
	quotingHint = "put it in quotes if it is text, and look above for a quote that is not closed"
)

var shellFaults = [...]shellFault{
	{"without closing quote", "this quote is never closed", "close it; the quote that lacks its partner may be further up", true},
	{"must end with `fi`", "this if has no fi", "add the fi", true},
	{"must end with `done`", "this loop has no done", "add the done", true},
	{"must end with `esac`", "this case has no esac", "add the esac", true},
	{"must be followed by `then`", "this condition has no then", "add ; then after it", true},
	{"must be followed by `do`", "this loop has no do", "add ; do after it", true},
	{"`in`, `do`", "this loop has no do", "write for NAME in WORDS; do", true},
	{"must be followed by `in`", "this case has no in", "write case WORD in", true},
	{"can only be used in an `if`", "this belongs to no if", strayHint, true},
	{"can only be used to end", "this ends nothing that is open", strayHint, true},
	{"can only be used in a", "this belongs to no loop or case", strayHint, true},
	{"can only be used to close", "this closes nothing that is open", strayHint, false},
	{"without matching `{`", "this { is never closed", "add the }, after a ; or on a line of its own", true},
	{"without matching `(`", "this ( is never closed", "add the )", false},
	{"without matching `$(`", "this $( is never closed", "add the )", false},
	{"without matching `${`", "this ${ is never closed", "add the }", false},
	{"without matching `[[`", "this [[ is never closed", "add the ]], with a space before it", false},
	{"unclosed here-document", "this here-document never ends, so it takes in the rest of the script", "put its end word alone on a line, with no indentation or space after it", false},
	{"must be followed by a statement", "a command is missing after this", "add one (a lone : does nothing), and any fi or done that is missing", false},
	{"can only immediately follow a statement", "a command is missing before this", `add one, or end the line above with \`, false},
	{"a command can only contain words", "a command cannot have a bracket here", quotingHint, false},
	{"`foo(` must be followed", "a command cannot have a bracket here", quotingHint, false},
	{"statements must be separated", "a new command cannot start here", "put a ; or a line break before it", false},
	{">` must be followed by a word", "this redirection names no file", "name one, or put the sign in quotes if it is text", false},
	{"<` must be followed by a word", "this redirection names no file", "name one, or put the sign in quotes if it is text", false},
	{"case patterns must", "this is not a pattern of the case", "end the branch above with ;; and the pattern with )", false},
}

// checkLineEnds is for a script that is not inside YAML, which would drop each \r.
func (t text) checkLineEnds() {
	line := t.opening()
	if _, found := slices.BinarySearch(t.doc.crlfs, t.outer(line.end)); found || strings.HasSuffix(t.at(line), "\r") {
		t.warn(diag.ScriptLineEnds, line, "this script has Windows line ends, and fails wherever they are not converted for it").WithHint(lineEndHint)
	}
}

// checkScript checks a script whose #! line names a shell.
func (t text) checkScript() {
	words := strings.Fields(strings.TrimPrefix(firstLine(t.s), "#!"))
	words = slices.DeleteFunc(words, func(word string) bool { return path.Base(word) == "env" || word[0] == '-' })
	if len(words) == 0 {
		return
	}
	switch path.Base(words[0]) {
	case "bash":
		t.checkShell(syntax.LangBash)
	case "sh":
		// On many images sh is bash.
		t.checkShell(syntax.LangBash, syntax.LangPOSIX)
	case "dash":
		t.checkShell(syntax.LangPOSIX)
	case "mksh":
		t.checkShell(syntax.LangMirBSDKorn)
	}
}

// shallowReader stops the parser, which has no limit of its own, before it
// overflows the stack. The parser reads a little at a time, from wherever it is.
type shallowReader struct {
	script io.Reader
	// unchecked counts the bytes read since the last look at the stack, which is slow.
	unchecked int
}

func (r *shallowReader) Read(p []byte) (int, error) {
	if r.unchecked >= maxUnchecked {
		if r.unchecked = 0; runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
			return 0, errors.ErrUnsupported
		}
	}
	n, err := r.script.Read(p)
	r.unchecked += n
	return n, err
}

// shellParsers are kept for their buffers, which are larger than most scripts.
var shellParsers = sync.Pool{New: func() any { return syntax.NewParser() }}

// parseShell also reports whether the script leaves before the error, as one with a payload does.
func parseShell(s string, dialect syntax.LangVariant) (leaves bool, err error) {
	parser := shellParsers.Get().(*syntax.Parser)
	defer shellParsers.Put(parser)
	syntax.Variant(dialect)(parser)
	for statement, failure := range parser.StmtsSeq(&shallowReader{script: strings.NewReader(s)}) {
		if failure != nil {
			err = failure
		} else if err == nil {
			leaves = leaves || endsScript(s, statement)
		}
	}
	return leaves, err
}

// endsScript reports whether the shell reads nothing after a statement of s.
func endsScript(s string, statement *syntax.Stmt) bool {
	switch command := statement.Cmd.(type) {
	case *syntax.Block:
		return slices.ContainsFunc(command.Stmts, func(inner *syntax.Stmt) bool { return endsScript(s, inner) })
	case *syntax.CallExpr:
		if len(command.Args) > 0 {
			// The quotes are for a file that is also a Python program.
			name := strings.Trim(s[command.Args[0].Pos().Offset():min(int(command.Args[0].End().Offset()), len(s))], `"'`)
			return name == "exit" || name == "exec" && len(command.Args) > 1
		}
	}
	return false
}

var (
	// The parser lets a final \ join the next line to a comment, which no shell does.
	continuedComment = lazily(`(?m)((?:^|[ \t;])#.*)\\$`)
	// Only bash takes the apostrophe in "${a:-it's}" for a quote.
	apostropheInDefault = lazily(`(\$\{\w+:?[-=?+][^{}'\n]*)'([^{}'\n]*\})`)
	backquoted          = lazily("`[^`]*`")
	expandingHeredoc    = lazily(`(<<-?[ \t]*)(\w+)`)
)

// canRead reports whether one of the dialects reads s, for some value of its
// unknowns: a word, a number, whole lines or nothing.
func canRead(s string, dialects []syntax.LangVariant) bool {
	for _, dialect := range dialects {
		mended := continuedComment().ReplaceAllString(s, "$1")
		if dialect == syntax.LangPOSIX {
			mended = apostropheInDefault().ReplaceAllString(mended, "$1$2")
		}
		for _, s := range slices.Compact([]string{s, mended}) {
			for _, filled := range slices.Compact([]string{s, withoutLeadingHoles(s), strings.ReplaceAll(s, hole, "1"), strings.ReplaceAll(s, hole, "")}) {
				if leaves, err := parseShell(filled, dialect); err == nil || leaves {
					return true
				}
			}
		}
	}
	return false
}

// checkShell reports the first dialect's complaint if none can read the script.
func (t text) checkShell(dialects ...syntax.LangVariant) {
	leaves, err := parseShell(t.s, dialects[0])
	if err == nil || leaves || canRead(t.s, dialects) {
		return
	}
	// bash reads what is in backquotes or in a here-document only when it gets
	// there, and goes on after a fault in it.
	outline := expandingHeredoc().ReplaceAllString(backquoted().ReplaceAllString(t.s, "x"), "$1'$2'")
	t.doubtful = t.doubtful || withoutLeadingHoles(t.s) != t.s || outline != t.s && canRead(outline, dialects)
	t.reportShell(err)
}

func (t text) reportShell(err error) {
	line := func(pos syntax.Pos) extent { return t.line(min(int(pos.Offset()), len(t.s))) }
	if foreign, ok := errors.AsType[syntax.LangError](err); ok && slices.Contains(foreign.Langs, syntax.LangBash) {
		t.warn(diag.ShellSyntax, line(foreign.Pos), "this needs bash, but the #! line names another shell").WithHint("start the script with #!/bin/bash")
	}
	failure, ok := errors.AsType[syntax.ParseError](err)
	if !ok {
		return
	}
	for _, fault := range shellFaults {
		if strings.Contains(failure.Text, fault.complaint) {
			t.doubtful = t.doubtful || !fault.fatal
			t.fail(diag.ShellSyntax, line(failure.Pos), "the shell cannot read this script: %s", fault.message).WithHint("%s", fault.hint)
			return
		}
	}
}
