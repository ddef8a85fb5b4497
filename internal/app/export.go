package app

import (
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"seckill/graph/scalar"

	_ "time/tzdata" // A host need not have the zones.

	"github.com/google/uuid"

	"seckill/graph/transport"
	"seckill/internal/order"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/page"
	"seckill/internal/platform/store"
)

const (
	// exportPageTimeout bounds reading one page of an export, and then sending it.
	exportPageTimeout = 30 * time.Second
	// byteOrderMark is how Excel knows that a CSV file is UTF-8.
	byteOrderMark = "\uFEFF"
	exportBroken  = "ERROR: this export broke off and is incomplete. Download it again."
)

// exportOrders streams a sale's orders as CSV.
func (a *App) exportOrders(w http.ResponseWriter, r *http.Request) {
	export, err := parseExport(r)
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
	// Each page asks who is calling, as a session or a role can end during a download.
	read := func(after page.Cursor) (none page.Page[[]string], _ error) {
		ctx, cancel := context.WithTimeout(r.Context(), exportPageTimeout)
		defer cancel()
		caller, err := a.Accounts.Authenticate(ctx, transport.Token(r))
		if err != nil {
			return none, err
		}
		done, err := a.exports.Turn(ctx)
		if err != nil {
			return none, err
		}
		defer done()
		return a.Orders.ExportPage(ctx, caller, export, after)
	}
	rows, err := read(page.Cursor{})
	if err != nil {
		a.refuseExport(w, r, err)
		return
	}

	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="orders-%s.csv"`, export.Sale))
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	sheet, control := csv.NewWriter(w), http.NewResponseController(w)
	sheet.UseCRLF = true
	send := func(rows [][]string) error {
		_ = control.SetWriteDeadline(time.Now().Add(exportPageTimeout))
		return sheet.WriteAll(rows)
	}
	_, _ = io.WriteString(w, byteOrderMark)
	err = send(append([][]string{order.SheetHeader()}, rows.Rows...))
	for err == nil && rows.HasNext {
		if rows, err = read(rows.End); err == nil {
			err = send(rows.Rows)
		}
	}
	if err != nil {
		a.logExportFailure(r, err)
		// The cut connection tells the client. The row is for one behind a proxy that hides the cut.
		_ = send([][]string{{exportBroken}})
		_ = control.Flush()
		panic(http.ErrAbortHandler)
	}
}

func parseExport(r *http.Request) (export order.Export, err error) {
	if export.Sale, err = uuid.Parse(r.PathValue("id")); err != nil {
		return export, fault.Missing("id", "sale of yours")
	}
	// r.URL.Query would drop a filter that it cannot read, and so export too much.
	query, err := url.ParseQuery(r.URL.RawQuery)
	statusNames, zone := strings.Join(query["status"], ","), query.Get("timeZone")
	delete(query, "timeZone")
	if delete(query, "status"); err != nil || len(query) > 0 {
		return export, fault.Invalid("status", "UNKNOWN_PARAMETER", "and timeZone are the only parameters, as in ?status=PAID,SHIPPED&timeZone=Asia/Shanghai")
	}
	if export.Zone, err = time.LoadLocation(zone); err != nil || zone == "Local" {
		return export, fault.Invalid("timeZone", "UNKNOWN_ZONE", "must be a name from the IANA database, such as Asia/Shanghai")
	}
	export.Statuses, err = order.ParseStatuses("status", statusNames)
	return export, err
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
		a.Log.Error("an export failed", "request", transport.RequestID(r), "error", err)
	}
}
