package access

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base32"
)

// Push is the token that can only post pictures. It is derived from the console's, does not reveal it, and is renewed with it.
func (t Tokens) Push() string {
	mac := hmac.New(sha256.New, []byte(t.Console))
	mac.Write([]byte("push"))
	return base32.StdEncoding.EncodeToString(mac.Sum(nil))[:minTokenLength]
}
