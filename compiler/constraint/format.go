package constraint

import (
	"net"
	"net/netip"
	"strings"
)

// format is a custom constraint that needs no cloud.
type format struct {
	want  string
	valid func(string) bool
}

var formats = map[string]format{
	"ip_addr":      {"an IP address", isAddress},
	"net_cidr":     {"a network in CIDR form, such as 10.0.0.0/24", isCIDR},
	"ip_or_cidr":   {"an IP address or a network in CIDR form", func(s string) bool { return isAddress(s) || isCIDR(s) }},
	"mac_addr":     {"a MAC address", isMAC},
	"dns_name":     {"a DNS name", isDNSName},
	"rel_dns_name": {"a DNS name without a final dot", func(s string) bool { return isDNSName(s) && !strings.HasSuffix(s, ".") }},
	"dns_domain":   {"a DNS domain with a final dot", func(s string) bool { return isDNSName(s) && strings.HasSuffix(s, ".") }},
}

// IsFormat reports whether Check settles an exists constraint of that name.
func IsFormat(name string) bool {
	_, ok := formats[name]
	return ok
}

// checkFormat passes empty text, which is how templates leave a value out.
func checkFormat(name, text string) (want string) {
	if f, ok := formats[name]; ok && text != "" && !f.valid(text) {
		return f.want
	}
	return ""
}

func isAddress(text string) bool {
	_, err := netip.ParseAddr(text)
	return err == nil
}

func isCIDR(text string) bool {
	_, err := netip.ParsePrefix(text)
	return err == nil
}

func isMAC(text string) bool {
	const macLength = 6
	mac, err := net.ParseMAC(text)
	return err == nil && len(mac) == macLength
}

func isDNSName(text string) bool {
	const maxName, maxLabel = 255, 63
	labels := strings.Split(strings.ToLower(strings.TrimSuffix(text, ".")), ".")
	for _, label := range labels {
		if label == "" || len(label) > maxLabel || strings.Trim(label, "-") != label ||
			strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
			return false
		}
	}
	numericTop := len(labels) > 1 && strings.Trim(labels[len(labels)-1], "0123456789") == ""
	return len(text) <= maxName && !numericTop
}
