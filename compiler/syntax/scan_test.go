package syntax

import (
	"testing"

	"github.com/stackc/stackc/compiler/source"
)

// FuzzScan holds that the scanner always moves on, and that its tokens are
// pieces of the text, in order.
func FuzzScan(f *testing.F) {
	for _, seed := range []string{
		"param a: string\nlet b = [1e+3, 0x1f, `c-d`] # note\n",
		"group g: OS::Nova::Server {\n  @count = 2\n  name = \"a${index}b${'c'}\\n\"\n}",
		"let a = <<EOF\n  ${b}\n  EOF\nlet c = \"open",
		"<<<<<<< ours\n/* a */ // b\n=======\n>>>>>>> theirs\r\u00a0\u201cc\u201d",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s := newScanner(source.NewFile("test.kdsl", text))
		for end := 0; !s.exhausted(); {
			start := s.offset
			tokens := s.scanStretch()
			if s.offset <= start || !tokens[len(tokens)-1].EOF() {
				t.Fatalf("the stretch at %d is empty or has no end", start)
			}
			for _, token := range tokens {
				if token.Pos.Offset < end || s.text[token.Pos.Offset:endOf(&token)] != token.Value {
					t.Fatalf("token %q at %d is out of place", token.Value, token.Pos.Offset)
				}
				end = endOf(&token)
			}
		}
	})
}
