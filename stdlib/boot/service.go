package boot

import (
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/diag"
)

func (t text) checkSetting(s setting, kind settingKind) {
	choices, given := "", s.value
	switch {
	case given == "":
	case strings.HasPrefix(s.key, "Exec") && !strings.Contains(s.key, "Path"):
		t.checkCommandLine(s)
	case kind == yesOrNo:
		choices, given = "yes no true false on off 1 0 y n t f", strings.ToLower(given)
	case s.section == "Service" && s.key == "Type":
		choices = "simple exec forking oneshot dbus notify notify-reload idle"
	case s.section == "Service" && s.key == "Restart":
		choices = "no always on-success on-failure on-abnormal on-abort on-watchdog"
	}
	if known := strings.Fields(choices); choices != "" && !hasHole(given) && !slices.Contains(known, given) {
		t.warn(diag.UnitSetting, s.all, "%s cannot be %s, so systemd ignores it", t.quote(s.name, s.key), t.quote(s.all, s.value)).
			WithHint("%s", t.suggest(s.all, given, known, diag.Choices(known, "choices")))
	}
}

func (t text) checkCommandLine(s setting) {
	words, closed := commandWords(strings.TrimLeft(s.value, "-@:+!"))
	isShellOnly := func(word string) bool {
		return slices.Contains([]string{"|", "||", "&&", "&", ">", ">>", "<", "2>&1", ">/dev/null", "2>/dev/null"}, word)
	}
	switch {
	case len(words) == 0:
	case !closed && !hasHole(s.value):
		t.warn(diag.UnitSyntax, s.all, "a quote in this command is never closed").WithHint(`close it, and end each line that goes on with \`)
	case strings.Contains(words[0], "/") && !strings.ContainsAny(words[0][:1], `/"'%`) && !strings.HasPrefix(words[0], hole):
		t.warn(diag.UnitSetting, s.all, "systemd refuses a command whose path does not start with /").WithHint("give the full path of the program")
	case slices.ContainsFunc(words, isShellOnly) && words[0] != "/usr/bin/ssh":
		t.warn(diag.UnitSetting, s.all, "systemd runs this without a shell, so its pipe, redirection or && is passed on as an argument").
			WithHint("wrap the command in /bin/sh -c '...'")
	}
}

// commandWords splits a command at the spaces outside quotes, which it keeps.
func commandWords(command string) (words []string, closed bool) {
	var quote rune
	escaped := false
	words = strings.FieldsFunc(command, func(r rune) bool {
		switch {
		case escaped:
			escaped = false
		case r == '\\':
			escaped = true
		case r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		default:
			return quote == 0 && (r == ' ' || r == '\t')
		}
		return false
	})
	return words, quote == 0
}

// checkService looks for what makes systemd refuse a service. Unless isSound,
// a missing command may follow from a mistake that is reported already.
func (t text) checkService(settings []setting, isSound bool) {
	var starts []setting
	last := map[string]setting{}
	for _, s := range settings {
		if last[s.key] = s; s.key == "ExecStart" {
			if starts = append(starts, s); s.value == "" {
				starts = nil
			}
		}
	}
	kind, restart := last["Type"].value, last["Restart"]
	switch {
	case hasHole(kind):
	case len(starts) > 1 && kind != "oneshot":
		d := t.warn(diag.UnitRepeat, starts[1].name, "systemd refuses a service with a second ExecStart unless it has Type=oneshot").
			WithHint("make the earlier command an ExecStartPre, or set Type=oneshot")
		t.relate(d, starts[0].name, "the first is here")
	case kind == "oneshot" && (restart.value == "always" || restart.value == "on-success"):
		t.warn(diag.UnitSetting, restart.all, "systemd refuses to restart a oneshot service that has succeeded").
			WithHint("use Restart=on-failure, or another Type")
	case len(starts) == 0 && isSound && last["ExecStop"].value == "" && last["SuccessAction"].value == "":
		t.warn(diag.UnitSetting, t.opening(), "this service has no ExecStart, so systemd refuses it").
			WithHint("add one; to change a service of the image, write a drop-in instead")
	}
}
