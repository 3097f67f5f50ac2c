package swift

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/funcs"
)

// maxSignal is Heat's limit on a request.
const maxSignal = 1 << 20

// signal is what a guest said. id is empty if it gave none.
type signal struct {
	id, reason string
	failure    bool
	// data is JSON text, since a number in it may be too large for a value.
	data    string
	written float64
}

func failed(reason string) driver.Observation {
	return driver.Observation{Status: driver.Failed, Detail: reason}
}

// judge follows Heat, where a WaitCondition's handle turns a bad signal away, and a SwiftSignal fails on it.
func judge(objects []stored, count int, d discount, swiftSignal bool) driver.Observation {
	signals, bad := tally(objects, swiftSignal)
	note := ""
	if bad != nil && swiftSignal {
		return failed("a signal came that " + bad.Error())
	} else if bad != nil {
		note = "; one was ignored that " + bad.Error()
	}
	counted := d.count(signals)
	if counted < len(signals) {
		note += fmt.Sprintf("; not counting %d from before the servers changed", len(signals)-counted)
	}
	return verdict(signals, counted, count, note)
}

// tally returns the signals that stand, numbered as each of Heat's two types does, and the fault of a bad one.
func tally(objects []stored, swiftSignal bool) (signals []signal, bad error) {
	for n, object := range objects {
		s, err := parseSignal(object.body, swiftSignal)
		switch s.written = object.written; {
		case err != nil:
			bad = err
		case swiftSignal:
			signals = slices.DeleteFunc(signals, func(earlier signal) bool { return earlier.id == s.id })
			s = s.numbered(n + 1)
			signals = append(signals, s.explained(s.id))
		default:
			s = s.numbered(len(signals) + 1).explained(fmt.Sprint(len(signals) + 1))
			if i := slices.IndexFunc(signals, func(earlier signal) bool { return earlier.id == s.id }); i >= 0 {
				signals[i] = s
			} else {
				signals = append(signals, s)
			}
		}
	}
	return signals, bad
}

func (s signal) numbered(n int) signal {
	if s.id == "" {
		s.id = fmt.Sprint(n)
	}
	return s
}

func (s signal) explained(label string) signal {
	if s.reason == "" {
		s.reason = "Signal " + label + " received"
	}
	return s
}

func verdict(signals []signal, counted, count int, note string) driver.Observation {
	var failures, successes []string
	var data []value.Entry
	for _, s := range signals {
		if data = append(data, value.Entry{Key: s.id, Value: value.String(cmp.Or(s.data, "null"))}); s.failure {
			failures = append(failures, s.reason)
		} else {
			successes = append(successes, s.reason)
		}
	}
	// A reason is not cut short here, which could split a secret that is yet to be masked.
	if failures != nil {
		return failed("a server signalled failure: " + strings.Join(failures, ";"))
	}
	if counted < count {
		detail := fmt.Sprintf("%d of %d received", counted, count)
		if successes != nil {
			detail += " - " + strings.Join(successes, ";")
		}
		return driver.Observation{Status: driver.Busy, Detail: detail + note}
	}
	var members []string
	for id, text := range value.Map(data...).All() {
		members = append(members, string(value.String(id).JSON())+":"+text.Text())
	}
	text, err := funcs.RespellJSON("{" + strings.Join(members, ",") + "}")
	if err != nil {
		return failed("the data of its signals is too large to keep")
	}
	return driver.Observation{Status: driver.Ready, Attributes: value.Map(value.Entry{Key: "data", Value: text})}
}

// parseSignal never quotes the body, which may hold anything.
func parseSignal(body []byte, anyKeys bool) (signal, error) {
	if len(body) > maxSignal {
		return signal{}, errors.New("is larger than 1 MiB")
	}
	// curl joins the script's data to the empty data of curl_cli with an ampersand.
	if body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("&"))); len(body) == 0 {
		return signal{}, nil
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal(body, &fields) != nil || fields == nil {
		return signal{}, errors.New("is not a JSON object")
	}
	s := signal{data: string(fields["data"])}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		v, err := value.ParseJSON(fields[key])
		if errors.Is(err, value.ErrNumberRange) {
			v = value.String(string(fields[key]))
		} else if err != nil {
			return signal{}, errors.New("nests too deeply")
		}
		if v.IsNull() && (key == "id" || key == "reason") {
			continue
		}
		switch text := value.Str(v).Text(); key {
		case "id":
			s.id = text
		case "reason":
			s.reason = text
		case "status":
			if s.failure = text == "FAILURE"; !s.failure && text != "SUCCESS" {
				return signal{}, errors.New("has a status other than SUCCESS or FAILURE")
			}
		default:
			if key != "data" && !anyKeys {
				return signal{}, errors.New("has a key other than status, reason, data and id")
			}
		}
	}
	return s, nil
}
