package server

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"time"
)

const (
	// stallTime is how long a client may take to send a request, or to accept a piece of an answer.
	stallTime = time.Minute
	// farewellTime is how long the requests in progress get at a shutdown.
	farewellTime = 10 * time.Second
)

// Serve answers requests until the context is done, and then ends the streams and waits for the rest.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	// A WriteTimeout would end every stream. ReadTimeout ends none, since net/http lifts it after the body.
	server := &http.Server{
		Handler: s, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: stallTime, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
	defer server.Close()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(impatientListener{listener}) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	s.EndStreams()
	farewell, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewellTime)
	defer cancel()
	if err := server.Shutdown(farewell); err != nil {
		s.log.Warn("some requests were cut off", "error", err)
	}
	return nil
}

type impatientListener struct{ net.Listener }

func (l impatientListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return impatientConn{conn}, err
}

// An impatientConn drops a client that has stopped reading, however long a stream may last.
type impatientConn struct{ net.Conn }

func (c impatientConn) Write(data []byte) (written int, _ error) {
	for piece := range slices.Chunk(data, 64<<10) {
		_ = c.SetWriteDeadline(time.Now().Add(stallTime)) // If that fails, so does the write.
		n, err := c.Conn.Write(piece)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}

// CloseWrite lets net/http deliver a refusal to a client that is still sending.
func (c impatientConn) CloseWrite() error {
	if tcp, ok := c.Conn.(*net.TCPConn); ok {
		return tcp.CloseWrite()
	}
	return nil
}
