package review

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/check"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/environment"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
)

// minSecret is the length below which a value is taken for a stand-in.
const minSecret = 6

var (
	privateKey = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.){0,200}?[A-Za-z0-9+/]{40}`)
	})
	// placeholder matches what asks to be replaced, and what is no secret by its form.
	placeholder = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)change.?(me|it|this)|replace|example|sample|dummy|placeholder|your|insert|redacted|` +
			`todo|fixme|not.?(set|used)|unset|xxx|\*\*\*|\.\.\.|[ _-]here$|` +
			`^(my|the|a|some|very|super|top|test|admin|root|default|none|null|false|user|name|db|pass(word|wd|phrase)?|pwd?|secret|token|key|[ :_-])+(1|123)?$|` +
			`^(<.*>|\[.*\]|\{.*\}|\$\{.*\}|\$[a-z_]+|%.*%|__.*__|@.*@)$|^(ssh-|ecdsa-|-----BEGIN (CERTIFICATE|PUBLIC))|^https?://[^@?]*$`)
	})
	// urlPassword matches the password in a URL, before the host or among the settings.
	urlPassword = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`[?&](ssl)?password=[^&]|://[^:/@]*:([^?]+|[^=]+)@`)
	})
	// publicName matches the names that are often hidden, yet hold no secret.
	publicName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(name|user|login|email|host|port|url|domain|region|version|path|file|type|[_-]id)$`)
	})
)

func hides(module *check.Module, name string) bool {
	decl := module.Params.Get(name)
	return decl != nil && check.Flag(decl, "hidden")
}

// secretDefaults reports the secrets that are written in the defaults of a template.
func secretDefaults(module *check.Module) diag.List {
	var found diag.List
	for _, p := range module.Params.All {
		if attr := p.Body.Attribute("default"); attr != nil {
			name := p.Name.Text
			found = append(found, reportSecret(name, literalTexts(attr.Value), attr.Value.Range(), func() bool { return hides(module, name) })...)
		}
	}
	return found
}

// secretValues reports the secrets that are written in environment files.
func secretValues(settings *environment.Environment, isHidden func(name string) bool) diag.List {
	var found diag.List
	for _, section := range []map[string]environment.Given{settings.Parameters, settings.Defaults} {
		for name, given := range section {
			found = append(found, reportSecret(name, valueTexts(given.Value), given.Range, func() bool { return isHidden(name) })...)
		}
	}
	// Unlike a param's value, this one is used as it stands, so it is no stand-in.
	if settings.Stack.State != "" && urlPassword().MatchString(settings.Stack.State) {
		found.Warnf(diag.CommittedSecret, settings.StateAt, "the database's password is written here for anyone to read").
			WithHint("take it out of the URL, and give it in PGPASSWORD or ~/.pgpass").Private = true
	}
	return found
}

func reportSecret(name string, texts []string, at source.Range, isHidden func() bool) diag.List {
	var found diag.List
	isKey := func(text string) bool { return strings.Contains(text, "PRIVATE KEY") && privateKey().MatchString(text) }
	looksReal := func(text string) bool {
		text = strings.TrimSpace(text)
		return len(text) >= minSecret && !strings.EqualFold(text, name) && !placeholder().MatchString(text) &&
			(!publicName().MatchString(name) || strings.Contains(text, "://"))
	}
	switch {
	case slices.ContainsFunc(texts, isKey):
		found.Warnf(diag.CommittedSecret, at, "a private key is written here, for param %s", name).
			WithHint("take it out, and pass it with --parameter-file %s=PATH", name).Private = true
	case len(texts) > 0 && isHidden() && slices.ContainsFunc(texts, looksReal):
		found.Warnf(diag.CommittedSecret, at, "param %s is hidden, but its value is written here for anyone to read", name).
			WithHint("take it out, and set STACKC_PARAM_%s when you deploy", strings.ToUpper(strings.ReplaceAll(name, "-", "_"))).Private = true
	}
	return found
}

// literalTexts returns the text that is spelt out in e. The arguments of a call,
// such as the path in a get_file, are not the value.
func literalTexts(e ast.Expr) []string {
	var texts []string
	switch e := e.(type) {
	case *ast.String:
		if text, ok := e.Constant(); ok {
			return []string{text}
		}
	case *ast.Literal:
		return valueTexts(e.Value)
	case *ast.Map:
		for _, entry := range e.Entries {
			texts = append(texts, literalTexts(entry.Value)...)
		}
	case *ast.List, *ast.Paren:
		ast.EachChild(e, func(child ast.Expr) { texts = append(texts, literalTexts(child)...) })
	}
	return texts
}

func valueTexts(v value.Value) []string {
	if v.Kind() == value.StringKind || v.Kind() == value.NumberKind {
		return []string{value.Str(v).Text()}
	}
	var texts []string
	for _, item := range v.Items() {
		texts = append(texts, valueTexts(item)...)
	}
	return texts
}
