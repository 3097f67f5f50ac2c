package rest

import (
	"context"
	"io"
	"net/http"

	"github.com/gophercloud/gophercloud/v2"
)

// Exchange is Do for Swift, which speaks in headers and in bodies that need not be JSON.
func (s *Service) Exchange(ctx context.Context, call Call, headers map[string]string) (reply http.Header, body []byte, err error) {
	options := gophercloud.RequestOpts{KeepResponseBody: true, MoreHeaders: headers, OkCodes: []int{
		http.StatusOK, http.StatusCreated, http.StatusAccepted, http.StatusNoContent,
	}}
	err = s.Run(ctx, call, func(ctx context.Context) error {
		response, err := s.Client.Request(ctx, call.method(), s.URL(call), &options)
		if err != nil {
			return err
		}
		defer func() { _ = response.Body.Close() }()
		reply = response.Header
		body, err = io.ReadAll(response.Body)
		return err
	})
	return reply, body, err
}

// Anonymous returns the service as it is to a client that has no token.
func (s *Service) Anonymous() *Service {
	anonymous := *s
	anonymous.Client.ProviderClient = &gophercloud.ProviderClient{HTTPClient: s.Client.HTTPClient, UserAgent: s.Client.UserAgent}
	return &anonymous
}
