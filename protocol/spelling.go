package protocol

import (
	"hash/maphash"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// spelling is how an object was written, where that is not how this package would write it.
// It hangs on one of the object's strings, so that it stays with the object's edited copies.
type spelling struct {
	written string
	plain   uint64 // a hash of the object's plain JSON, which shows whether it has been edited
}

var spellingSeed = maphash.MakeSeed()

// ParseAsWritten is [ParseObject] for a message that is to be written back with the same escapes and white
// space. An edited copy is written in the same manner. White space is dropped if it spans lines, and an object
// in which no field is a string keeps no spelling. Only the JSON shows a spelling: [Object.Equal] ignores it.
func ParseAsWritten(data []byte) (Object, error) {
	o, err := ParseObject(data)
	if err != nil {
		return nil, err
	}
	written, plain := onOneLine(strings.TrimSpace(string(data))), o.String()
	carrier := slices.IndexFunc(o, func(f Field) bool { return f.Key == "type" && f.isString() })
	if carrier < 0 {
		carrier = slices.IndexFunc(o, Field.isString)
	}
	if carrier >= 0 && written != plain {
		o[carrier].Value.data = isString{&spelling{written, maphash.String(spellingSeed, plain)}}
	}
	return o, nil
}

// Plain returns the object without the spelling that [ParseAsWritten] gave it, and reports whether it had one.
func (o Object) Plain() (plain Object, wasSpelled bool) {
	i := slices.IndexFunc(o, func(f Field) bool { return f.spelling() != nil })
	if i < 0 {
		return o, false
	}
	return o.With(o[i].Key, String(o[i].Value.text)), true
}

func (f Field) isString() bool {
	_, ok := f.Value.AsString()
	return ok
}

func (f Field) spelling() *spelling {
	s, _ := f.Value.data.(isString)
	return s.spelling
}

// respell rewrites the plain JSON that dst has from start on.
func (s *spelling) respell(dst []byte, start int) []byte {
	plain := string(dst[start:])
	dst = dst[:start]
	if maphash.String(spellingSeed, plain) == s.plain {
		return append(dst, s.written...)
	}
	manner := map[symbol]string{}
	for sym, written := range symbols(s.written) {
		if manner[sym] == "" {
			manner[sym] = written
		}
	}
	for sym, written := range symbols(plain) {
		if other, seen := manner[sym]; seen {
			written = other
		}
		dst = append(dst, written...)
	}
	return dst
}

func onOneLine(text string) string {
	if !strings.ContainsAny(text, "\r\n") {
		return text
	}
	var line strings.Builder
	for sym, written := range symbols(text) {
		if sym.place == outside {
			written = strings.TrimSpace(written)
		}
		line.WriteString(written)
	}
	return line.String()
}

// symbol is a character of a JSON text, however it is written.
type symbol struct {
	place place
	char  rune
}

type place int

const (
	outside place = iota // of the strings, whose quotes are outside too
	inKey
	inText
)

const (
	whiteSpace  = " \t\r\n"
	punctuation = "{}[]:,"
)

// symbols yields each character of valid JSON, and how it is written. White space goes with the punctuation beside it.
func symbols(text string) iter.Seq2[symbol, string] {
	return func(yield func(symbol, string) bool) {
		at := outside
		for text != "" {
			sym, size := firstSymbol(text, at)
			if !yield(sym, text[:size]) {
				return
			}
			text = text[size:]
			if sym == (symbol{outside, '"'}) {
				at = placeAfterQuote(text, at)
			}
		}
	}
}

func firstSymbol(text string, at place) (sym symbol, size int) {
	switch {
	case text[0] == '"':
		return symbol{outside, '"'}, 1
	case at == outside:
		rest := strings.TrimLeft(text, whiteSpace)
		char, rest := rest[0], rest[1:]
		if strings.IndexByte(punctuation, char) >= 0 {
			rest = strings.TrimLeft(rest, whiteSpace)
		}
		return symbol{outside, rune(char)}, len(text) - len(rest)
	case text[0] == '\\':
		size = escapeSize(text)
		decoded, _ := jsontext.AppendUnquote(nil, `"`+text[:size]+`"`) // the text has been parsed
		char, _ := utf8.DecodeRune(decoded)
		return symbol{at, char}, size
	}
	char, size := utf8.DecodeRuneInString(text)
	return symbol{at, char}, size
}

func escapeSize(text string) int {
	switch {
	case text[1] != 'u':
		return len(`\n`)
	case strings.ContainsAny(text[2:3], "dD") && strings.ContainsAny(text[3:4], "89abAB"):
		return len(`\ud83d\ude00`)
	}
	return len(`\u00e9`)
}

// placeAfterQuote tells whether a quote closes a string, opens a key or opens any other string.
func placeAfterQuote(rest string, before place) place {
	if before != outside {
		return outside
	}
	end := 0
	for ; rest[end] != '"'; end++ {
		if rest[end] == '\\' {
			end++
		}
	}
	if strings.HasPrefix(strings.TrimLeft(rest[end+1:], whiteSpace), ":") {
		return inKey
	}
	return inText
}
