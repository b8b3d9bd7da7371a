package io.github.concurrencylimiter.spring.client.call;

import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.StreamingHttpOutputMessage;
import org.springframework.http.client.AbstractClientHttpRequestFactoryWrapper;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpRequestInitializer;
import org.springframework.http.client.ClientHttpResponse;

/**
 * Limits a blocking client below its interceptors. There it sees every attempt, and a request's body goes out as it would
 * with no limit.
 */
public final class LimitedRequestFactory extends AbstractClientHttpRequestFactoryWrapper {

    private static final ClientHttpRequestInitializer INITIALIZER =
            request -> request.getAttributes().put(Attempts.ATTRIBUTE, new Attempts(request.getURI()));

    private final BiFunction<URI, URI, @Nullable ClientLimit> limits;

    private LimitedRequestFactory(
            ClientHttpRequestFactory factory, BiFunction<URI, URI, @Nullable ClientLimit> limits) {
        super(factory);
        this.limits = limits;
    }

    /**
     * The factory with a limit, unless it has one.
     *
     * @param limits gives the limit for the URL that the application gave and the one that a request is sent to
     */
    public static ClientHttpRequestFactory around(
            ClientHttpRequestFactory factory, BiFunction<URI, URI, @Nullable ClientLimit> limits) {
        return isLimited(factory) ? factory : new LimitedRequestFactory(factory, limits);
    }

    private static boolean isLimited(ClientHttpRequestFactory factory) {
        return factory instanceof LimitedRequestFactory
                || (factory instanceof AbstractClientHttpRequestFactoryWrapper wrapper
                        && isLimited(wrapper.getDelegate()));
    }

    /** Adds the initializer that notes a request's URL before any interceptor changes it. */
    public static void addInitializerTo(List<ClientHttpRequestInitializer> initializers) {
        if (!initializers.contains(INITIALIZER)) {
            initializers.add(INITIALIZER);
        }
    }

    @Override
    protected ClientHttpRequest createRequest(URI url, HttpMethod method, ClientHttpRequestFactory factory)
            throws IOException {
        ClientHttpRequest request = factory.createRequest(url, method);
        return request instanceof StreamingHttpOutputMessage ? new StreamingRequest(request) : new Request(request);
    }

    private class Request implements ClientHttpRequest {

        final ClientHttpRequest request;

        Request(ClientHttpRequest request) {
            this.request = request;
        }

        @Override
        public ClientHttpResponse execute() throws IOException {
            Attempts attempts = Attempts.of(getAttributes(), getURI());
            // An open connection may refer to its request, and must not keep a dropped response's call alive.
            getAttributes().remove(Attempts.ATTRIBUTE);
            ClientLimit limit = limits.apply(attempts.url(), getURI());
            return limit == null ? request.execute() : LimitedResponse.to(request, limit, attempts, request::execute);
        }

        @Override
        public HttpMethod getMethod() {
            return request.getMethod();
        }

        @Override
        public URI getURI() {
            return request.getURI();
        }

        @Override
        public Map<String, Object> getAttributes() {
            return request.getAttributes();
        }

        @Override
        public HttpHeaders getHeaders() {
            return request.getHeaders();
        }

        @Override
        public OutputStream getBody() throws IOException {
            return request.getBody();
        }
    }

    private final class StreamingRequest extends Request implements StreamingHttpOutputMessage {

        StreamingRequest(ClientHttpRequest request) {
            super(request);
        }

        @Override
        public void setBody(Body body) {
            ((StreamingHttpOutputMessage) request).setBody(body);
        }
    }
}
