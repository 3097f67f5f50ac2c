package rest

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"

	"github.com/stackc/stackc/compiler/value"
)

// List makes a call whose Reply is a list, and follows it through its pages.
//
// A link names the last object of its page, and is refused once that object has been
// deleted. The page is then read again, which gives another link.
func (s *Service) List(ctx context.Context, call Call) ([]value.Value, error) {
	// pages has the answer to each of queries but the last.
	queries, pages := []url.Values{call.Query}, [][]value.Value(nil)
	// followed has each link, with its refusal if it met one.
	followed := map[string]error{}
	for {
		call.Query = queries[len(pages)]
		page, err := s.send(ctx, call)
		if len(pages) > 0 && mayBeStaleLink(err) {
			followed[call.Query.Encode()] = err
			queries, pages = queries[:len(pages)], pages[:len(pages)-1]
			continue
		} else if err != nil {
			return nil, err
		}
		items := page.Get(call.Reply).Items()
		pages = append(pages, items)
		link := nextLink(page, call.Reply)
		if link == "" || len(items) == 0 {
			return slices.Concat(pages...), nil
		}
		nowhere := refusal(call, s.Name+" gave a link to the next page that leads nowhere")
		next, err := url.Parse(link)
		if err != nil {
			return nil, nowhere
		}
		// Only the query is taken. Behind a proxy the rest of a link is often
		// wrong, and the token must not follow it to another host.
		query := next.Query()
		if refused, repeated := followed[query.Encode()]; repeated {
			return nil, cmp.Or[error](refused, nowhere)
		}
		followed[query.Encode()], queries = nil, append(queries, query)
	}
}

// mayBeStaleLink knows Nova's answer to a marker that is gone, and Neutron's.
func mayBeStaleLink(err error) bool {
	_, bad := Answered(err, http.StatusBadRequest)
	return bad || IsGone(err)
}

func nextLink(page value.Value, key string) string {
	for _, link := range page.Get(key + "_links").Items() {
		if link.Get("rel").Text() == "next" {
			return link.Get("href").Text()
		}
	}
	return page.Get("next").Text()
}
