package syntax_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/syntax"
)

func BenchmarkParse10000Resources(b *testing.B) {
	var text strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&text, `# Server %[1]d.
resource server%[1]d: OS::Nova::Server {
  name     = "${stack.name}-%[1]d"
  flavor   = param.flavor
  image    = "coreos"
  networks = [{ network = net.id }]
  metadata = { role = "worker", number = %[1]d }
}

`, i)
	}
	file := source.NewFile("big.kdsl", text.String())
	b.SetBytes(int64(len(file.Text)))
	b.ReportAllocs()
	for b.Loop() {
		if _, diags := syntax.Parse(file); len(diags) > 0 {
			b.Fatal(diags)
		}
	}
}
