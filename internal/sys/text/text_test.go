package text

import "testing"

func TestWhatIsMeantForATerminalIsStripped(t *testing.T) {
	for printed, want := range map[string]string{
		"\x1b[31mno space\x1b(B\x1b[m left":                "no space left",
		"\x1b[1mno\x1b[m\x0f space\a":                      "no space",
		"\x1b[38:2::1:2:3mа\x1b[2 q\x1b[>4;2m\x1b[200~б":   "аб",
		"\x1b7\x1b[?25l\x1bMa\x1b=\x1b8\x1bc":              "a",
		"\x1b]8;;https://a.example\x1b\\see\x1b]8;;\x1b\\": "see",
		"\x1b]0;Мой ✜ заголовок\aготово":                   "готово",
		"\x1bP1$r0m\x1b\\a\x1b_Мир\x1b\\b\x1b^x\x1b\\":     "ab",
		"\u009b31ma\u009d0;title\u009cb":                   "ab",
		"\x9b31ma\x9d0;title\x9cb":                         "ab",
		"a\x1b]never ends\nb\x1b[3\nc\x1b\nd\x1b[":         "anever ends\nb\nc\nd",
		"\x1bПривет":                                       "Привет",
		"\x1b[0mМир\x00\t\r\n\xff\ufffd [31m":              "Мир\x00\t\r\n\xff\ufffd [31m",
	} {
		if got := WithoutEscapes(printed); got != want {
			t.Errorf("%q: got %q, want %q", printed, got, want)
		}
	}
}

func TestAKeywordIsFoundWhole(t *testing.T) {
	for _, c := range []struct {
		output, keyword string
		want            bool
	}{
		{"服务运行正常中", "正常", true},
		{"サーバーは稼働中です", "稼働", true},
		{"サーバーOK", "OK", true},
		{"ระบบทำงานปกติดี", "ปกติ", true},
		{"서버가 정상입니다", "정상", true},
		{"共20个", "20", true},
		{"共20个", "2", false},
		{"共20个", "0个", false},
		{"温度-2度", "2", false},
		{"状态NOK", "OK", false},
		{"закрыт, неоткрыт", "открыт", false},
	} {
		if got := Holds(c.output, c.keyword); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
