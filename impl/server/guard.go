package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"mime"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// bindAddress returns the address to listen on, unless that would expose an engine without a token.
func bindAddress(address, token string) (string, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil || port == "" {
		return "", fmt.Errorf("cannot listen on %q: write HOST:PORT, or :PORT for loopback", address)
	}
	if host == "" || strings.EqualFold(host, "localhost") {
		host = "127.0.0.1" // not left to the resolver
	}
	if token == "" && !isLoopback(host) {
		return "", fmt.Errorf("listening on %s needs a bearer token, since it is not a loopback address", address)
	}
	return net.JoinHostPort(host, port), nil
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

// admit answers a request that must not reach the engine, and reports whether it may.
func admit(w http.ResponseWriter, r *http.Request, token string) bool {
	switch {
	case token != "" && !carriesToken(r, token):
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, "this server needs the header Authorization: Bearer TOKEN, with its token", http.StatusUnauthorized)
	case token == "" && !isLoopback((&url.URL{Host: r.Host}).Hostname()):
		// A web page can point its own name at loopback, but cannot change this header.
		http.Error(w, "without a token, the Host header must be localhost or a loopback address", http.StatusForbidden)
	case r.URL.Path != messagesPath:
		http.Error(w, "no such path: use POST "+messagesPath, http.StatusNotFound)
	case r.Method != http.MethodPost:
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "use POST "+messagesPath, http.StatusMethodNotAllowed)
	case !isJSON(r.Header.Get("Content-Type")):
		http.Error(w, "the Content-Type must be "+jsonType, http.StatusUnsupportedMediaType)
	default:
		return true
	}
	return false
}

func carriesToken(r *http.Request, token string) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	// Digests have one length, so the comparison's time says nothing about the token.
	got, want := sha256.Sum256([]byte(strings.TrimSpace(given))), sha256.Sum256([]byte(token))
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

func isJSON(contentType string) bool {
	if contentType == jsonType {
		return true
	}
	mediaType, _, err := mime.ParseMediaType(contentType)
	return err == nil && mediaType == jsonType
}
