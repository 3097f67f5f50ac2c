package funcs

import (
	"math/big"
	"net/netip"

	"github.com/stackc/stackc/compiler/function"
	"github.com/stackc/stackc/compiler/value"
)

func networkFunctions() []*function.Function {
	return []*function.Function{
		{
			Name: "cidr_subnet", Summary: "Gives subnet n of a network, with a prefix that is new_bits longer.",
			Params: params(required("cidr", stringKind), required("new_bits", numberKind), required("n", numberKind)),
			Result: stringKind, Run: cidrSubnet,
		},
		{
			Name: "cidr_host", Summary: "Gives address n of a network.",
			Params: params(required("cidr", stringKind), required("n", numberKind)),
			Result: stringKind, Run: cidrHost,
		},
		{
			Name: "make_url", Summary: "Builds a URL from its parts, and escapes each.",
			Params: params(required("parts", mapKind)),
			Result: stringKind, SeesUnknowns: true, SeesSecrets: true, Run: makeURL,
		},
	}
}

func cidrSubnet(call function.Call) (value.Value, error) {
	network, err := parseNetwork(call.Args[0])
	if err != nil {
		return value.Null, err
	}
	newBits, err := wholeNumber(call, 1)
	if err != nil {
		return value.Null, err
	}
	if newBits < 0 || newBits > int64(network.Addr().BitLen()-network.Bits()) {
		return value.Null, function.Errorf(1, "the prefix of %s cannot grow by %s bits", call.Args[0], call.Args[1]).
			WithHint("the new prefix has at most 32 bits, or 128 in IPv6")
	}
	subnet, err := nthPart(call, network, network.Bits()+int(newBits), "subnet")
	return value.String(subnet.String()), err
}

func cidrHost(call function.Call) (value.Value, error) {
	network, err := parseNetwork(call.Args[0])
	if err != nil {
		return value.Null, err
	}
	host, err := nthPart(call, network, network.Addr().BitLen(), "address")
	return value.String(host.Addr().String()), err
}

func parseNetwork(cidr value.Value) (netip.Prefix, error) {
	network, err := netip.ParsePrefix(cidr.Text())
	if err != nil {
		return network, function.Errorf(0, "%s is not a network in CIDR form", cidr).WithHint(`write it as "10.0.0.0/24"`)
	}
	return network.Masked(), nil
}

// nthPart divides a network into parts with a prefix of that many bits, and
// returns the one that the last argument names.
func nthPart(call function.Call, network netip.Prefix, bits int, noun string) (netip.Prefix, error) {
	last := len(call.Args) - 1
	n, err := wholeNumber(call, last)
	if err != nil {
		return network, err
	}
	position, count := big.NewInt(n), new(big.Int).Lsh(big.NewInt(1), uint(bits-network.Bits()))
	if n < 0 {
		position.Add(position, count)
	}
	if position.Sign() < 0 || position.Cmp(count) >= 0 {
		return network, function.Errorf(last, "%s has no %s %s", call.Args[0], noun, call.Args[last]).
			WithHint("make room for more; the first is 0, and the last -1")
	}
	octets := network.Addr().AsSlice()
	position.Lsh(position, uint(network.Addr().BitLen()-bits)).Or(position, new(big.Int).SetBytes(octets))
	address, _ := netip.AddrFromSlice(position.FillBytes(octets)) // the length is that of an address
	return netip.PrefixFrom(address, bits), nil
}
