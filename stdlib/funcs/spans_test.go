package funcs_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stackc/stackc/compiler/value"
)

func fromLine(line int32, text string) value.Span {
	return value.Span{Text: text, Origin: value.Origin{Line: line}}
}

func TestOriginsSurvive(t *testing.T) {
	template := value.Spans(fromLine(10, "a\nb %k"), fromLine(20, "ey%\nc"))
	replaced := mustApply(t, "str_replace", template, value.Map(value.Entry{Key: "%key%", Value: value.Spans(fromLine(30, "v"))}))
	if want := []value.Span{fromLine(10, "a\nb "), fromLine(30, "v"), fromLine(20, "\nc")}; !slices.Equal(replaced.Spans(), want) {
		t.Errorf("str_replace gave %+v", replaced.Spans())
	}
	block := mustApply(t, "to_yaml", value.List(value.Spans(fromLine(10, "a\n\nb\n"))))
	if want := []value.Span{{Text: "- |\n  "}, fromLine(10, "a\n\n"), {Text: "  "}, fromLine(12, "b"), {Text: "\n"}}; !slices.Equal(block.Spans(), want) {
		t.Errorf("to_yaml gave %+v", block.Spans())
	}
}

func TestRefusesBeforeSpendingTheMemory(t *testing.T) {
	big, many := value.String(strings.Repeat("a\n", 1<<15)), value.Strings(make([]string, 1<<12))
	table := func(v value.Value, keys ...string) value.Value {
		m := value.Map()
		for _, key := range keys {
			m = m.With(key, v)
		}
		return m
	}
	for _, c := range []struct {
		function string
		args     []value.Value
	}{
		{"range", []value.Value{value.Int(1 << 62)}},
		{"indent", []value.Value{value.Int(1 << 62), big}},
		{"indent", []value.Value{value.Int(1 << 12), big}},
		{"str_replace", []value.Value{big, table(big, "a")}},
		{"list_join", []value.Value{big, many}},
		{"repeat", []value.Value{table(many, "a", "b", "c", "d", "e", "f"), value.Null}},
		{"repeat", []value.Value{table(value.List(big), "a"), big}},
		{"list_concat", slices.Repeat([]value.Value{many}, 1<<12)},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := apply(t, c.function, c.args...)
		runtime.ReadMemStats(&after)
		if spent := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), "limit") || spent > value.MaxSize/16 {
			t.Errorf("%s allocated %d bytes and gave the error %v", c.function, spent, err)
		}
	}
}

// script returns a template with a line for each of its keys, and their values.
func script(keys int) (template, params value.Value) {
	var text strings.Builder
	entries := make([]value.Entry, keys)
	for i := range entries {
		entries[i] = value.Entry{Key: fmt.Sprintf("%%key_%d%%", i), Value: value.Spans(fromLine(1, "value"))}
		text.WriteString(strings.Repeat("echo $HOME; ", 16) + entries[i].Key + "\n")
	}
	return value.Spans(fromLine(1, text.String())), value.Map(entries...)
}

func TestReplaceAllocatesLittle(t *testing.T) {
	template, params := script(1000)
	if count := testing.AllocsPerRun(5, func() { mustApply(t, "str_replace", template, params) }); count > 30 {
		t.Errorf("1000 keys took %.0f allocations", count)
	}
}

func BenchmarkReplace(b *testing.B) {
	for _, keys := range []int{20, 2000, 20000} {
		b.Run(fmt.Sprint(keys, "_keys"), func(b *testing.B) {
			template, params := script(keys)
			b.SetBytes(int64(template.Size()))
			b.ReportAllocs()
			for b.Loop() {
				mustApply(b, "str_replace", template, params)
			}
		})
	}
}
