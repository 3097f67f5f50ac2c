package funcs_test

import (
	"strings"
	"testing"
)

const (
	unknown = `{"$unknown":true}`
	// fails starts what is wanted of a call that must fail, before a part of the message.
	fails = "error: "
)

type example struct{ function, args, want string }

func runExamples(t *testing.T, examples []example) {
	t.Helper()
	for _, e := range examples {
		result, err := apply(t, e.function, parse(t, "["+e.args+"]").Items()...)
		message, mustFail := strings.CutPrefix(e.want, fails)
		switch {
		case err != nil && (!mustFail || !strings.Contains(err.Error(), message)):
			t.Errorf("%s(%s) failed with %q, want %q", e.function, e.args, err, e.want)
		case err == nil && shown(result) != e.want:
			t.Errorf("%s(%s) = %q, want %q", e.function, e.args, shown(result), e.want)
		}
	}
}

func TestReplace(t *testing.T) {
	runExamples(t, []example{
		{"str_replace", `"$ab $a", {"$a": "1", "$ab": "$a"}`, "$a 1"},
		{"str_replace", `"abc", {"bc": "1", "ab": "2"}`, "2c"},
		{"str_replace", `"abcd", {"ab": "1", "bcd": "2"}`, "a2"},
		{"str_replace", `"aab aaa", {"ab": "1", "aa": "2"}`, "2b 2a"},
		{"str_replace", `"éab", {"é": "1", "éa": "2", "ab": "3"}`, "13"},
		{"str_replace", `"a b c d", {"a": null, "b": true, "c": 1e20, "d": {"z": [1.0], "é": null}}`, ` True 1e+20 {"z": [1.0], "\u00e9": null}`},
		{"str_replace", `"x", {"": "a"}`, fails + "empty"},
		{"str_replace", `"http://%a%:2379", {"%a%": "<d.networks.private.0>"}`, "http://<d.networks.private.0>:2379"},
		{"str_replace", `"n=N", {"N": "number?s.mtu"}`, "n=<s.mtu>"},
		{"str_replace", `"<net.id> id", {"id": "1"}`, "<net.id> 1"},
		{"str_replace", `"a<x>b", {"ab": "1"}`, "a<x>b"},
		{"str_replace", `"<c.config>", {"a": "1"}`, "<unknown>"},
		{"str_replace", `"a", "map?"`, "<unknown>"},
		{"str_replace", `"J", {"J": {"ip": "<s.ip>", "pw": "«x»", "all": "list?s.tags"}}`, `{"all": <s.tags>, "ip": "<s.ip>", "pw": "******"}`},
		{"str_replace", `"pw=P;", {"P": "«x»", "unused": "«y»"}`, "pw=******;"},
		{"str_replace", `"pw=P;", {"P": "«»"}`, "pw=******;"},
		{"str_replace", `"a «P» P", {"P": "v"}`, "a ****** v"},
		{"str_replace", `"a P b", {"secret": {"P": "v"}}`, "******"},
		{"str_replace_strict", `"a", {"a": "", "b": "1"}`, fails + `no "b"`},
		{"str_replace_strict", `"ab", {"a": "1", "ab": "2"}`, fails + `no "a"`},
		{"str_replace_strict", `"a <x>", {"a": "", "b": "1"}`, " <x>"},
		{"str_replace_vstrict", `"a", {"a": []}`, fails + "is empty"},
		{"str_replace_vstrict", `"a b", {"a": 0, "b": "<x>"}`, "0 <x>"},

		{"repeat", `{"A": ["1", "2"], "B": {"x": 0, "y": 0}}, "AB"`, `["1x","1y","2x","2y"]`},
		{"repeat", `{"A": ["1", "2"], "B": ["x", "y"]}, {"A": ["B", 5]}, false`, `[{"1":["x",5]},{"2":["y",5]}]`},
		{"repeat", `{"A": ["B"], "B": ["x"]}, "A"`, `["x"]`},
		{"repeat", `{"": ["-"]}, "éb"`, `["-é-b-"]`},
		{"repeat", `{"A": null}, "A"`, `[]`},
		{"repeat", `{"A": [1]}, "A"`, fails + "must be a string"},
		{"repeat", `{"A": ["1"], "B": []}, "A", false`, fails + "one length"},
		{"repeat", `{}, "A"`, fails + "empty"},
		{"repeat", `{"A": ["<s.ip>", "«x»"], "ip": ["!"]}, {"url": "//A/"}`, `[{"url":"//<s.ip>/"},{"url":"//******/"}]`},
		{"repeat", `{"A": ["<s.ip>", "«x»"]}, {"A": 1}`, `[` + unknown + `,"******"]`},
		{"repeat", `{"A": "list?s.tags"}, "A"`, unknown},
		{"repeat", `{"A": ["1"]}, ["A", "<n.id>", "<>"]`, `[["1","<n.id>",` + unknown + `]]`},
		{"repeat", `{"A": ["1"]}, "<c.config>"`, `[` + unknown + `]`},
	})
}

func TestStrings(t *testing.T) {
	runExamples(t, []example{
		{"list_join", `",", ["a", null], null, "", [{"b": 1, "a": []}]`, `a,,{"a": [], "b": 1}`},
		{"list_join", `",", [1]`, fails + "cannot be a number"},
		{"list_join", `",", "a"`, fails + "only a list"},
		{"list_join", `":", ["<a.id>", "«x»", "c", "any?b.x"]`, "<a.id>:******:c:<b.x>"},
		{"list_join", `":", ["a"], "list?s.tags"`, "<unknown>"},
		{"list_join", `":", {"secret": ["a", "b"]}`, "******"},
		{"list_join", `":", {"secret": []}`, "******"},
		{"str_split", `",", "a,,b"`, `["a","","b"]`},
		{"str_split", `",", ""`, `[""]`},
		{"str_split", `null, " a\t b "`, `["a","b"]`},
		{"str_split", `",", "a,b", "-1"`, "b"},
		{"str_split", `",", null, 3`, "null"},
		{"str_split", `",", "a,b", 2`, fails + "number of parts is 2"},
		{"str_split", `",", "a,<x>"`, unknown},
		{"starts_with", `"abc", "ab"`, "true"},
		{"indent", `2, "a\n\nb\n"`, "a\n\n  b\n"},
		{"indent", `2, "a\n<x>\n«s\nt»\nb"`, "a\n  <x>\n  ******\n  b"},
		{"indent", `-1, "a"`, fails + "negative"},
		{"indent", `1.5, "a"`, fails + "whole number"},
		{"digest", `"MD5", "é"`, "3406877694691ddd1dfb0aca54681407"},
		{"digest", `"md5", "€"`, fails + "Latin-1"},
		{"digest", `"crc", ""`, fails + "no algorithm"},
		{"base64", `"é"`, "w6k="},
		{"base64", `"a«b»"`, "******"},
		{"base64", `"a<b>"`, "<unknown>"},
		{"to_string", `[true, null, "a", 1.0]`, "[True, None, 'a', 1.0]"},
		{"to_number", `"010"`, "10"},
		{"to_number", `"1e3"`, "1000.0"},
		{"to_number", `"ten"`, fails + "not a number"},
		{"to_json", `{"b": "😀\u007f\n", "a": {"secret": [1]}}`, `{"a": ******, "b": "\ud83d\ude00\u007f\n"}`},
		{"from_json", `"{\"b\": 1.0, \"a\": 1}"`, `{"b":1.0,"a":1}`},
		{"from_json", `"{a}"`, fails + "not valid JSON"},
		{"secret", `"a"`, "******"},
		{"public", `["«a»"]`, `["a"]`},
	})
}

func TestCollections(t *testing.T) {
	runExamples(t, []example{
		{"map_merge", `{"a": {"x": 1}, "b": "«s»"}, null, {"a": {"y": "<n.id>"}}`, `{"a":{"y":"<n.id>"},"b":"******"}`},
		{"map_merge", `{"a": 1}, "map?m"`, unknown},
		{"map_merge", `{"a": 1}, {"secret": {"b": 2}}`, "******"},
		{"merge_all", `[{"a": 1}, null, {"b": 2}]`, `{"a":1,"b":2}`},
		{"merge_all", `[1]`, fails + "must be a map"},
		{"map_replace", `{"a": "x", "b": ["x"]}, {"keys": {"a": "c"}, "values": {"x": 1}}`, `{"c":1,"b":["x"]}`},
		{"map_replace", `{"a": 1, "b": 2}, {"keys": {"a": "b"}}`, fails + "already in the map"},
		{"map_replace", `{"a": "<x>", "b": "«s»"}, {"keys": {"a": "c"}}`, `{"c":"<x>","b":"******"}`},
		{"map_replace", `{"a": "<x>", "b": "«s»"}, {"values": {"s": 1}}`, `{"a":` + unknown + `,"b":"******"}`},
		{"map_replace", `{}, {"key": {}}`, fails + `"key" has no meaning`},
		{"member_list_to_map", `"N", "V", [".member.1.N=b", ".member.1.V=2=", ".member.0.N=a", ".member.0.V=1"]`, `{"a":"1","b":"2="}`},
		{"list_concat", `["<a>"], null, [["b"], "«s»"]`, `["<a>",["b"],"******"]`},
		{"list_concat", `["a"], "list?l"`, unknown},
		{"list_concat_unique", `[1, "1"], [true, 1.0, {"a": 1, "b": 2}, {"b": 2, "a": true}]`, `[1,"1",{"a":1,"b":2}]`},
		{"list_concat_unique", `["<a>"], ["b"]`, unknown},
		{"list_concat_unique", `["«a»"], ["a"]`, "******"},
		{"flatten", `[[1], null, [[2]]]`, "[1,[2]]"},
		{"filter", `[null, 1], ["a", null, true]`, `["a"]`},
		{"filter", `[null], ["«s»", null, "a<x>"]`, `["******","a<x>"]`},
		{"filter", `["a"], ["«a»", "b"]`, "******"},
		{"filter", `[""], ["<x>"]`, unknown},
		{"filter", `"a", ["a"]`, fails + "must be a list"},
		{"range", `3`, "[0,1,2]"},
		{"range", `5, 0, -2`, "[5,3,1]"},
		{"range", `2, 1`, "[]"},
		{"range", `-9223372036854775808, 9223372036854775807, 9223372036854775807`, "[-9223372036854775808,-1,9223372036854775806]"},
		{"range", `0, 1, 0`, fails + "cannot be 0"},
		{"length", `"é€"`, "2"},
		{"length", `["<x>", "«s»"]`, "2"},
		{"length", `"a<x>"`, unknown},
		{"length", `"a«s»"`, "******"},
		{"keys", `{"b": "«s»", "a": "<x>"}`, `["b","a"]`},
		{"keys", `{"secret": {"a": 1}}`, "******"},
		{"values", `{"b": "«s»", "a": "<x>"}`, `["******","<x>"]`},
		{"get", `{"a": [1, 2], "b": "«s»"}, ["a", "-1"]`, "2"},
		{"get", `{"a": null}, "a", 5`, "null"},
		{"get", `{"a": 1}, ["a", "b"], 5`, "5"},
		{"get", `{"a": 1}, "b"`, "null"},
		{"get", `{"a": 1}, "«a»"`, "******"},
		{"get", `{"secret": {"a": 1}}, "b", 5`, "******"},
		{"get", `{"n": "map?s.networks"}, ["n", "private", 0], ""`, `"<s.networks.private.0>"`},
		{"get", `"map?s.networks", "private", "fallback"`, unknown},
		{"get", `"map?s.networks", "«private»"`, unknown},
		{"select", `"1", ["a", "b"]`, "b"},
		{"select", `"k", "{\"k\": 1}"`, "1"},
		{"select", `2, ["a"]`, ""},
		{"select", `0, {"a": 1}`, fails + "must be a string"},
		{"equals", `[1, {"a": 0}], [true, {"a": -0.0}]`, "true"},
		{"equals", `"1", 1`, "false"},
		{"equals", `9007199254740993, 9007199254740992.0`, "false"},
		{"equals", `"<x>", "<x>"`, unknown},
		{"contains", `"bc", "abc"`, "true"},
		{"contains", `1, "a1"`, fails + "cannot contain"},
		{"contains", `"a", ["<x>", "«s»", "a"]`, "true"},
		{"contains", `"a", ["<x>"]`, unknown},
		{"contains", `"a", ["«s»"]`, "******"},
	})
}

func TestNetworks(t *testing.T) {
	runExamples(t, []example{
		{"cidr_subnet", `"10.0.0.9/16", 8, 3`, "10.0.3.0/24"},
		{"cidr_subnet", `"fd00::/48", 16, -1`, "fd00:0:0:ffff::/64"},
		{"cidr_subnet", `"10.0.0.0/16", 2, 4`, fails + "has no subnet 4"},
		{"cidr_subnet", `"10.0.0.0/16", 17, 0`, fails + "cannot grow"},
		{"cidr_host", `"10.0.0.0/23", 257`, "10.0.1.1"},
		{"cidr_host", `"10.0.0.0/24", -2`, "10.0.0.254"},
		{"cidr_host", `"10.0.0.0/24", -257`, fails + "has no address"},
		{"cidr_host", `"10.0.0.0", 1`, fails + "CIDR"},
		{
			"make_url", `{"scheme": "http", "username": "a@", "password": "p/ +", "host": "::1", "port": "80", "path": "a b/c", "query": {"k &": "a/b c", "n": true}, "fragment": "#"}`,
			"http://a%40:p%2F%20%2B@[::1]:80/a%20b/c?k+%26=a/b+c&n=True#%23",
		},
		{"make_url", `{"scheme": "file", "path": "/etc"}`, "file:///etc"},
		{"make_url", `{"scheme": "mysql", "username": "u", "password": "«p»", "host": "<db.ip>", "port": "number?p.port"}`, "mysql://u:******@<db.ip>:<p.port>"},
		{"make_url", `{"host": "h", "path": "<x>"}`, "<unknown>"},
		{"make_url", `{"port": 0}`, fails + "not a port"},
		{"make_url", `{"scheme": "http:"}`, fails + "colon"},
	})
}

func TestBootData(t *testing.T) {
	const head = "Content-Type: multipart/mixed; boundary=\"stackc-part-boundary\"\nMIME-Version: 1.0\n\n--stackc-part-boundary\n"
	const tail = "\n--stackc-part-boundary--\n"
	runExamples(t, []example{
		{
			"cloud_config", `{"write_files": [{"permissions": "0755", "content": "a\n\n b\n"}], "on": ["off", "10:30", 1e20, [], [null, true]]}`,
			"#cloud-config\nwrite_files:\n  - permissions: \"0755\"\n    content: |\n      a\n\n       b\n" +
				"\"on\":\n  - \"off\"\n  - \"10:30\"\n  - 1.0e+20\n  - []\n  - - null\n    - true\n",
		},
		{"cloud_config", `{}`, "#cloud-config\n{}\n"},
		{"to_yaml", `{"a": "//<s.ip>:1", "b": "pw «x»", "c": "list?s.tags"}`, "a: \"//<s.ip>:1\"\nb: \"pw ******\"\nc: <s.tags>\n"},
		{"to_yaml", `{"a": "ip <s.ip>\npw «x\ny»\n", "b": "«x\ny\n»", "c": "«x»"}`, "a: |\n  ip <s.ip>\n  pw ******\nb: ******\nc: ******\n"},
		{"to_yaml", `{"a": {"secret": {"k": 1}}, "b": {"secret": [1, 2]}, "c": 1}`, "a:\n  ******\nb:\n  ******\nc: 1\n"},
		{"to_yaml", `[" a\nb", "a\n\n", "a\r\n"]`, "- |2-\n   a\n  b\n- |+\n  a\n\n- \"a\\r\\n\"\n"},

		{
			"systemd_unit", `{"Unit": {"After": ["a", "b"], "Wants": null}, "Service": {"RemainAfterExit": true, "Nice": 5, "CPUQuota": "20%", "ExecStart": ""}}`,
			"[Unit]\nAfter=a\nAfter=b\n\n[Service]\nRemainAfterExit=true\nNice=5\nCPUQuota=20%\nExecStart=\n",
		},
		{"systemd_unit", `{"S": {"K": ["date +%s %%", "a\nUser=root\n", "C:\\", "C:\\\\", "C:\\ ", "a \\\n-b", "a\\\rb"]}}`,
			"[S]\nK=date +%%s %%%\nK=a\\nUser=root\nK=C:\\\\\nK=C:\\\\\nK=C:\\\\\nK=a  -b\nK=a\\\\\\x0db\n"},
		{"systemd_unit", `{"S": {"K": "run <s.ip> «5%\n»", "L": "list?s.tags"}}`, "[S]\nK=run <s.ip> ******\n<unknown>"},
		{"systemd_unit", `{"S": {"K=1\nL": "a"}}`, fails + "cannot name"},
		{"systemd_unit", `{"ExecStart": "a"}`, fails + "must be a map"},
		{"systemd_unit", `{"S": {"K": {}}}`, fails + "cannot be a map"},

		{"multipart", `["#!/bin/sh\nping <s.ip> «x»\n", null]`, head + "Content-Type: text/x-shellscript; charset=utf-8\n\n#!/bin/sh\nping <s.ip> ******\n" + tail},
		{
			"multipart", `[{"content": "é", "type": "text/x-a", "filename": "a\nB: c"}]`,
			head + "Content-Type: text/x-a; charset=utf-8\nContent-Disposition: attachment; filename*=utf-8''a%0AB%3A%20c\n" +
				"Content-Transfer-Encoding: base64\n\nw6k=\n" + tail,
		},
		{"multipart", `["<c.config>"]`, head + "Content-Type: <unknown>; charset=utf-8\n\n<c.config>" + tail},
		{"multipart", `[{"content": "a", "type": "a/b\nC: d"}]`, fails + "not a MIME type"},
		{"multipart", `[{"config": "a"}]`, fails + "has no meaning"},
		{"multipart", `[]`, fails + "no parts"},
	})
}
