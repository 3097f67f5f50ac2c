package swift

import (
	"bytes"
	"errors"
	"fmt"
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
	data       value.Value
}

func failed(reason string) driver.Observation {
	return driver.Observation{Status: driver.Failed, Detail: reason}
}

// judge follows Heat, whose two types differ. A WaitCondition's handle turns a
// bad signal away, where a SwiftSignal fails on it; they also number signals differently.
func judge(bodies [][]byte, count int, swiftSignal bool) driver.Observation {
	var signals []signal
	ignored := ""
	for n, body := range bodies {
		s, err := parseSignal(body, swiftSignal)
		switch {
		case err != nil && swiftSignal:
			return failed("a signal came that " + err.Error())
		case err != nil:
			ignored = "; one was ignored that " + err.Error()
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
	return verdict(signals, count, ignored)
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

func verdict(signals []signal, count int, note string) driver.Observation {
	var failures, successes []string
	var data []value.Entry
	for _, s := range signals {
		if data = append(data, value.Entry{Key: s.id, Value: s.data}); s.failure {
			failures = append(failures, s.reason)
		} else {
			successes = append(successes, s.reason)
		}
	}
	// A reason is not cut short here, which could split a secret that is yet to be masked.
	if failures != nil {
		return failed("a server signalled failure: " + strings.Join(failures, ";"))
	}
	if len(signals) < count {
		detail := fmt.Sprintf("%d of %d received", len(signals), count)
		if successes != nil {
			detail += " - " + strings.Join(successes, ";")
		}
		return driver.Observation{Status: driver.Busy, Detail: detail + note}
	}
	text, err := funcs.OrderedJSON(value.Map(data...))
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
	fields, err := value.ParseJSON(body)
	if err != nil || fields.Kind() != value.MapKind {
		return signal{}, errors.New("is not a JSON object")
	}
	s := signal{data: fields.Get("data")}
	for key, v := range fields.All() {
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
