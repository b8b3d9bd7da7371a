package io.github.concurrencylimiter.spring.client.setup;

import feign.Capability;
import feign.Client;
import feign.Feign;
import feign.Request;
import feign.Response;
import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.spring.client.call.ClientCall;
import io.github.concurrencylimiter.spring.client.call.ClientLimit;
import io.github.concurrencylimiter.spring.client.call.LimitedStream;
import java.io.IOException;
import java.net.URI;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;

/** Limits a Feign client inside its {@code Retryer}, and outside its load balancer. */
final class FeignAdapter implements ClientAdapter {

    /** Public, since Feign calls it by reflection. */
    public static final class Limiting implements Capability {

        private final ClientTable table;

        Limiting(ClientTable table) {
            this.table = table;
        }

        @Override
        public Client enrich(Client client) {
            return client instanceof LimitedClient ? client : new LimitedClient(client, table);
        }
    }

    private record LimitedClient(Client client, ClientTable table) implements Client {

        @Override
        public Response execute(Request request, Request.Options options) throws IOException {
            // The query plays no part in matching, and Feign sends some that URI would refuse.
            URI url = URI.create(request.url().split("\\?", 2)[0]);
            ClientLimit limit = table.limitFor(url, url);
            return limit == null
                    ? client.execute(request, options)
                    : limit.send(new Attempt(client, request, options, limit));
        }
    }

    private record Attempt(Client client, Request request, Request.Options options, ClientLimit limit)
            implements ClientLimit.BlockingRequest<Response> {

        @Override
        public Response send(CallContext context) throws IOException {
            if (!limit.propagates()) {
                return client.execute(request, options);
            }
            Map<String, Collection<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
            headers.putAll(request.headers());
            limit.propagate(context, headers::remove, (name, value) -> headers.put(name, List.of(value)));
            return client.execute(
                    Request.create(
                            request.httpMethod(),
                            request.url(),
                            headers,
                            request.body(),
                            request.charset(),
                            request.requestTemplate()),
                    options);
        }

        @Override
        public Response watch(Response response, ClientCall call) throws IOException {
            Response.Body body = response.body();
            // A repeatable body is in memory already.
            String length = body == null || body.isRepeatable() ? "0" : String.valueOf(body.length());
            if (!call.answered(request.httpMethod().name(), response.status(), length)) {
                return response;
            }
            return response.toBuilder()
                    .body(new LimitedStream(body.asInputStream(), body, call), body.length())
                    .build();
        }
    }

    @Override
    public void customize(Object builder, ClientTable table) {
        ((Feign.Builder) builder).addCapability(new Limiting(table));
    }

    @Override
    public void registerHints(RuntimeHints hints) {
        hints.reflection().registerType(Limiting.class, MemberCategory.INVOKE_PUBLIC_METHODS);
    }
}
