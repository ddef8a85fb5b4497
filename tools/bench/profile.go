package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"
)

// profiled runs part, and profiles the server during it if that was asked for.
func (s *shop) profiled(ctx context.Context, part func() error) error {
	if s.profile == "" {
		return part()
	}
	printed, err := s.process.Await(ctx, s.stdout, printedMetricsURL)
	if err != nil {
		return err
	}
	metrics, err := url.Parse(printed)
	if err != nil {
		return err
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", metrics.Host)
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := fmt.Fprintf(conn, "GET /debug/pprof/profile?seconds=3600 HTTP/1.1\r\nHost: %s\r\n\r\n", metrics.Host); err != nil {
		return err
	}
	if err := part(); err != nil {
		return err
	}

	// pprof wants the length beforehand, but stops and answers when its client has closed the sending half.
	if err := conn.(*net.TCPConn).CloseWrite(); err != nil {
		return err
	}
	if err := conn.SetDeadline(time.Now().Add(patience)); err != nil {
		return err
	}
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return fmt.Errorf("read the CPU profile: %w", err)
	}
	defer response.Body.Close()
	profile, err := io.ReadAll(response.Body)
	if err != nil {
		return fmt.Errorf("read the CPU profile: %w", err)
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the server gave no CPU profile: HTTP %d: %.300s", response.StatusCode, profile)
	}
	return os.WriteFile(s.profile, profile, 0o644)
}
