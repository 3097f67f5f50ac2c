package terraform

import (
	"regexp"
	"strings"
	"sync"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/format"
	"github.com/stackc/stackc/compiler/source"
)

var (
	// credentialName matches the name of a file, or of a value, that usually holds a secret.
	credentialName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)kubeconfig|\.kube/config|\.docker/config\.json|passw(or)?d|secret|token|credential|private|` +
			`[._-]key\b|\bkey\.pem|\bid_(rsa|dsa|ecdsa|ed25519)\b|\.(p12|pfx|jks|keytab|netrc|pgpass)\b|/\.env\b`)
	})
	publicName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(\.(pub|crt|cer)|pub(lic)?[_-]?key)\W*$`)
	})
	credentialText = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)PRIVATE KEY|(passw(or)?d|secret|token|key-data|(api|access|secret)[_-]?key)["']? *[:=] *["']?[^\s"']`)
	})
)

func namesCredential(name string) bool {
	return credentialName().MatchString(name) && !publicName().MatchString(name)
}

// looksSecret reports whether a text spells out a credential, or is computed from what is named like one.
func looksSecret(content ast.Expr) bool {
	written, isWritten := content.(*ast.String)
	if !isWritten {
		return namesCredential(format.Expr(content))
	}
	var outline strings.Builder
	for _, part := range written.Parts {
		if outline.WriteString(part.Text); part.Expr != nil {
			if looksSecret(part.Expr) {
				return true
			}
			outline.WriteByte('x')
		}
	}
	return credentialText().MatchString(outline.String())
}

// checkUpload points out a credential that plans would show.
func (s scope) checkUpload(fields map[string]term) {
	file, content := fields["file"], fields["content"]
	if content.expr == nil {
		content = fields["content_base64"]
	}
	if file.expr == nil || content.expr == nil || content.secret || content.isBad() || content.isNull() {
		return
	}
	written, isWritten := content.constantText()
	if isWritten && written == "" || !namesCredential(format.Expr(file.expr)) && !looksSecret(content.expr) {
		return
	}
	hint := "put secret(...) around the content in the port, or take it from a param with hidden = true"
	if path, ok := content.expr.(*ast.Path); ok && format.Expr(path.Root) == "param" {
		hint = "add hidden = true to param " + format.Name(path.Steps[0].Name) + " in the port"
	}
	_, isName := content.expr.(*ast.Path)
	s.problems.Warnf(diag.ShownSecret, content.at, "the upload to %s looks like a credential, but is not hidden, so plans would show it", format.Expr(file.expr)).
		WithHint("%s", hint).Private = !isName
}

// keepSecrets keeps the defaults of sensitive variables out of the diagnostics.
func (m *module) keepSecrets() {
	secret := map[source.Range]bool{}
	lineOf := func(at source.Range) source.Range { return at.File.LineRange(at.File.Line(int(at.Start))) }
	for _, v := range m.variables {
		if v.sensitive {
			for line := v.block.Range().Start.Line; line <= v.block.Range().End.Line; line++ {
				secret[v.file.LineRange(line)] = true
			}
		}
	}
	for _, d := range m.problems {
		d.Private = d.Private || d.Range.IsValid() && secret[lineOf(d.Range)]
	}
}
