package value

import "slices"

// Mask stands in for a secret wherever a value is shown.
const Mask = "******"

// IsSecret reports whether all of v is secret: for a list or a map, even its
// length and its keys.
func (v Value) IsSecret() bool { return v.flags&secret != 0 }

// HasSecret reports whether v, or any span or item in it, is secret.
func (v Value) HasSecret() bool { return v.flags&hasSecret != 0 }

// Secret returns v with everything in it secret.
func (v Value) Secret() Value {
	if v.IsSecret() {
		return v
	}
	return v.withSecrecy(true)
}

// SecretIf returns v, made secret if what it was computed from was.
func (v Value) SecretIf(tainted bool) Value {
	if tainted {
		return v.Secret()
	}
	return v
}

// Public returns v with nothing in it secret.
func (v Value) Public() Value {
	if !v.HasSecret() {
		return v
	}
	return v.withSecrecy(false)
}

func (v Value) withSecrecy(hidden bool) Value {
	switch v.kind {
	case NullKind, HandleKind:
		return v
	case StringKind:
		spans := slices.Clone(v.Spans())
		if len(spans) == 0 {
			spans = []Span{{}}
		}
		for i := range spans {
			spans[i].Secret = hidden
		}
		v = Spans(spans...)
	default:
		v.flags &^= secret | hasSecret
		v = v.MapItems(func(item Value) Value { return item.withSecrecy(hidden) })
	}
	if hidden {
		v.flags |= secret | hasSecret
	}
	return v
}

// Masked returns v with each secret replaced by Mask, so that it can be shown.
// An unknown has nothing to hide and keeps its label.
func (v Value) Masked() Value {
	switch {
	case !v.HasSecret():
		return v
	case v.IsUnknown():
		return v.Public()
	case v.kind == StringKind:
		return maskSpans(v.Spans())
	case v.IsSecret():
		return String(Mask)
	}
	return v.MapItems(Value.Masked)
}

func maskSpans(spans []Span) Value {
	masked := make([]Span, 0, len(spans))
	inSecret := false
	for _, span := range spans {
		hide := span.Secret && !span.Unknown
		if hide {
			span.Text = Mask
		}
		if span.Secret = false; !hide || !inSecret {
			masked = append(masked, span)
		}
		inSecret = hide
	}
	return Spans(masked...)
}
