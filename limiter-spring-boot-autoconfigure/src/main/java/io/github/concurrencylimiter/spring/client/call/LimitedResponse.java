package io.github.concurrencylimiter.spring.client.call;

import io.github.concurrencylimiter.CallContext;
import java.io.IOException;
import java.io.InputStream;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpRequest;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.client.ClientHttpResponse;

/** The response to a {@code RestClient} or a {@code RestTemplate}. It ends its call when its body ends or is closed. */
public final class LimitedResponse implements ClientHttpResponse {

    /** What sends a request. */
    public interface Execution {
        ClientHttpResponse execute() throws IOException;
    }

    private final ClientHttpResponse response;
    private final ClientCall call;

    private LimitedResponse(ClientHttpResponse response, ClientCall call) {
        this.response = response;
        this.call = call;
    }

    /** Sends one attempt under this limit. */
    public static ClientHttpResponse to(HttpRequest request, ClientLimit limit, Attempts attempts, Execution execution)
            throws IOException {
        attempts.begin();
        return limit.send(new ClientLimit.BlockingRequest<ClientHttpResponse>() {
            @Override
            public ClientHttpResponse send(CallContext context) throws IOException {
                limit.propagate(context, request.getHeaders());
                return execution.execute();
            }

            @Override
            public ClientHttpResponse watch(ClientHttpResponse response, ClientCall call) throws IOException {
                try {
                    // HttpURLConnection may wait for the status only now.
                    int status = response.getStatusCode().value();
                    String length = response.getHeaders().getFirst(HttpHeaders.CONTENT_LENGTH);
                    if (!call.answered(request.getMethod().name(), status, length)) {
                        return response;
                    }
                } catch (IOException | RuntimeException failure) {
                    response.close();
                    throw failure;
                }
                attempts.answered(call::abandon);
                return new LimitedResponse(response, call);
            }
        });
    }

    @Override
    public HttpStatusCode getStatusCode() throws IOException {
        return response.getStatusCode();
    }

    @Override
    public String getStatusText() throws IOException {
        return response.getStatusText();
    }

    @Override
    public HttpHeaders getHeaders() {
        return response.getHeaders();
    }

    /** A caller who asks for an {@code InputStream} gets only this, and never closes the response. */
    @Override
    public InputStream getBody() throws IOException {
        InputStream body = LimitedStream.watch(call, response::getBody);
        return new LimitedStream(body, body, call);
    }

    /** Closing reads what is left of the body, so the request is in progress until that is done. */
    @Override
    public void close() {
        try {
            response.close();
        } finally {
            call.finish();
        }
    }
}
