package schema

import "github.com/stackc/stackc/compiler/value"

// Hide returns v, as it was written for p, with each part secret that p says is.
// A nil p hides nothing.
func (p *Property) Hide(v value.Value) value.Value {
	switch {
	case !p.holdsSecret():
		return v
	case p.Secret:
		return v.Secret()
	case p.Items != nil:
		return v.MapItems(p.Items.Hide)
	}
	for key, item := range v.All() {
		if _, field := p.Fields.Find(key); field.holdsSecret() {
			v = v.With(key, field.Hide(item))
		}
	}
	return v
}

func (p *Property) holdsSecret() bool {
	if p == nil {
		return false
	}
	for _, field := range p.Fields {
		if field.holdsSecret() {
			return true
		}
	}
	return p.Secret || p.Items.holdsSecret()
}
