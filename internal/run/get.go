package run

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
)

// Get requests a page. Only 200 is OK. No answer is Unknown, and so are 401,
// 403 and 429, which say nothing about the page.
func (r Runner) Get(ctx context.Context, address string) Result {
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	result := Result{Outcome: Unknown, Code: -1}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return r.unreached(result, err)
	}
	request.Close = true
	request.Header.Set("User-Agent", "ulika")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return r.unreached(result, err)
	}
	defer response.Body.Close()
	body := r.buffer()
	if _, err := io.Copy(body, io.LimitReader(response.Body, int64(body.limit)+1)); err != nil {
		return r.unreached(result, err)
	}
	result.Code, result.Reason = response.StatusCode, fmt.Sprint("HTTP ", response.StatusCode)
	result.Output, result.Cut = r.clean(body.data), body.cut
	if response.TLS != nil && len(response.TLS.PeerCertificates) > 0 {
		result.CertEnd = response.TLS.PeerCertificates[0].NotAfter
	}
	switch response.StatusCode {
	case http.StatusOK:
		result.Outcome = OK
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests:
	default:
		result.Outcome = Fail
	}
	return result
}

func (r Runner) unreached(result Result, err error) Result {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // without the address, which may hold a secret
	}
	result.Cause = "connection"
	if errors.As(err, new(*tls.CertificateVerificationError)) {
		result.Cause = "certificate"
	} else if errors.As(err, new(*net.DNSError)) {
		result.Cause = "name"
	}
	result.Reason = "no answer: " + r.clean([]byte(err.Error()))
	if errors.Is(err, context.DeadlineExceeded) {
		result.Cause, result.Reason = "timeout", fmt.Sprint("timed out after ", r.Timeout)
	}
	return result
}

// CheckURL refuses anything but a whole http or https address.
func CheckURL(address string) error {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return errors.New("it must be a whole address that begins with http:// or https://")
	}
	return nil
}
