package app

import (
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"

	"seckill/graph/scalar"
	"seckill/graph/transport"
	"seckill/internal/export"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/logs"
	"seckill/internal/platform/store"
)

const (
	// exportPageTimeout bounds reading one page of an export, and then sending it.
	exportPageTimeout = 30 * time.Second
	// byteOrderMark is how Excel knows that a CSV file is UTF-8.
	byteOrderMark = "\uFEFF"
	exportBroken  = "ERROR: this export broke off and is incomplete. Download it again."
)

func (a *App) exportRoutes(mux *http.ServeMux) {
	sheets := export.New(a.DB, a.payments.Live())
	mux.HandleFunc("GET /orders.csv", func(w http.ResponseWriter, r *http.Request) { a.exportSheet(w, r, sheets.Orders) })
	mux.HandleFunc("GET /money.csv", func(w http.ResponseWriter, r *http.Request) { a.exportSheet(w, r, sheets.Money) })
	mux.HandleFunc("GET /sales/{id}/orders.csv", func(w http.ResponseWriter, r *http.Request) {
		a.exportSheet(w, r, func(query string) (export.Sheet, error) { return sheets.OrdersOfSale(r.PathValue("id"), query) })
	})
}

// exportSheet streams as CSV the sheet that a request asks for.
func (a *App) exportSheet(w http.ResponseWriter, r *http.Request, open func(query string) (export.Sheet, error)) {
	sheet, err := open(r.URL.RawQuery)
	if err != nil {
		a.refuseExport(w, r, err)
		return
	}
	leave, err := a.admitExport(r)
	if err != nil {
		a.refuseExport(w, r, err)
		return
	}
	defer leave()
	rows, more, err := a.readExport(r, sheet)
	if err != nil {
		a.refuseExport(w, r, err)
		return
	}

	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="%s.csv"`, sheet.Name()))
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	file, control := csv.NewWriter(w), http.NewResponseController(w)
	file.UseCRLF = true
	send := func(rows [][]string) error {
		_ = control.SetWriteDeadline(time.Now().Add(exportPageTimeout))
		// A filter may let few rows through, and a proxy gives up on an answer that stays in a buffer.
		return cmp.Or(file.WriteAll(rows), control.Flush())
	}
	_, _ = io.WriteString(w, byteOrderMark)
	err = send(append([][]string{sheet.Header()}, rows...))
	for err == nil && more {
		if rows, more, err = a.readExport(r, sheet); err == nil {
			err = send(rows)
		}
	}
	if err != nil {
		a.logExportFailure(r, err)
		// The cut connection tells the client. The row is for one behind a proxy that hides the cut.
		_ = send([][]string{{exportBroken}})
		panic(http.ErrAbortHandler)
	}
}

// readExport asks for each page who is calling, as a session or a role can end during a download.
func (a *App) readExport(r *http.Request, sheet export.Sheet) (rows [][]string, more bool, err error) {
	ctx, cancel := context.WithTimeout(r.Context(), exportPageTimeout)
	defer cancel()
	caller, err := a.Accounts.Authenticate(ctx, transport.Token(r))
	if err != nil {
		return nil, false, err
	}
	done, err := a.exports.Turn(ctx)
	if err != nil {
		return nil, false, err
	}
	defer done()
	return sheet.Next(ctx, caller)
}

// admitExport counts an export as the API counts a call, and then among those under way.
func (a *App) admitExport(r *http.Request) (leave func(), err error) {
	ctx, cancel := context.WithTimeout(r.Context(), exportPageTimeout)
	defer cancel()
	caller, err := a.Accounts.Authenticate(ctx, transport.Token(r))
	if err == nil {
		err = a.guard.Count(ctx, caller, 1)
	} else if fault.Is(err, fault.Unauthenticated) {
		err = cmp.Or(a.guard.Limits.Address(ctx, a.guard.Proxies.AddressOf(r), 1), err)
	}
	if err := cmp.Or(err, caller.RequireMerchant()); err != nil {
		return nil, err
	}
	return a.exports.Enter(caller.User)
}

func (a *App) refuseExport(w http.ResponseWriter, r *http.Request, err error) {
	a.logExportFailure(r, err)
	status, message := http.StatusInternalServerError, "Something went wrong on the server. Try again."
	if store.IsOutage(err) {
		status, message = http.StatusServiceUnavailable, "The database is out of reach. Try again."
	}
	if failure := fault.As(err); failure != nil {
		switch message = failure.Message; failure.Code {
		case fault.InvalidInput:
			status = http.StatusBadRequest
		case fault.Unauthenticated:
			status = http.StatusUnauthorized
			w.Header().Set("WWW-Authenticate", "Bearer")
		case fault.Forbidden:
			status = http.StatusForbidden
		case fault.NotFound:
			status = http.StatusNotFound
		case fault.RateLimited:
			status = http.StatusTooManyRequests
		default:
			status = http.StatusServiceUnavailable
		}
		if failure.RetryAfter > 0 {
			w.Header().Set("Retry-After", fmt.Sprint(scalar.RoundUp(failure.RetryAfter, time.Second)))
		}
	}
	http.Error(w, message, status)
}

func (a *App) logExportFailure(r *http.Request, err error) {
	if fault.As(err) == nil && r.Context().Err() == nil {
		a.Log.Error("an export failed", logs.Request(r), slog.Any("error", err))
	}
}
