package io.github.concurrencylimiter.spring.client.call;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallContextHeaders;
import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Priority;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/**
 * What applies to one request.
 *
 * @param limiter with the request's options, or null if the request only carries the call context
 * @param priority the request's own, if it has one
 */
public record ClientLimit(
        @Nullable Limiter limiter, @Nullable Priority priority, boolean propagates) {

    /** A request of a blocking client, which answers with an {@code R}. */
    public interface BlockingRequest<R> {

        R send(CallContext context) throws IOException;

        /** Tells the call of the answer, and gives a response that ends the call when its body does. */
        R watch(R response, ClientCall call) throws IOException;
    }

    /** A limit that was added to a client by hand. */
    public static ClientLimit of(Limiter limiter) {
        return new ClientLimit(Objects.requireNonNull(limiter, "limiter"), null, false);
    }

    /** Sends the request on this thread, once it has a permit of its own or that of a call which it is inside. */
    @SuppressWarnings("try") // The entry is only there to be closed.
    public <R> R send(BlockingRequest<R> request) throws IOException {
        if (limiter == null) {
            return request.send(CallContext.current());
        }
        CallScope scope = CallScope.current();
        Permit permit = acquire(limiter.within(scope));
        ClientCall call = new ClientCall(permit);
        // A request that is made on the way, as for a token, must not wait for the one that it serves.
        try (CallScope.Entry sending = scope.inside(permit).enter()) {
            return request.watch(request.send(scope.context()), call);
        } catch (Throwable failure) {
            call.fail(failure);
            throw failure;
        }
    }

    /**
     * Puts the context in a request's headers, if that was asked for. Those that the request has already are removed:
     * they may have been copied from a caller whom nobody trusts.
     */
    public void propagate(CallContext context, Consumer<String> remove, BiConsumer<String, String> set) {
        if (propagates) {
            CallContextHeaders.NAMES.forEach(remove);
            CallContextHeaders.write(priority == null ? context : context.withPriority(priority), set);
        }
    }

    void propagate(CallContext context, HttpHeaders headers) {
        // HttpHeaders.remove differs between Spring 6 and 7. A name with no values is not sent.
        propagate(context, name -> headers.put(name, new ArrayList<>()), headers::set);
    }

    private static Permit acquire(Limiter limiter) {
        try {
            return limiter.acquire();
        } catch (CallRejectedException rejected) {
            throw rejected.excuseCaller();
        }
    }
}
