package io.github.concurrencylimiter.grpc;

import static java.util.Objects.requireNonNull;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallContextHeaders;
import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.Limiter;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.Deadline;
import io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Limits the calls that a gRPC client makes. A call holds its permit until it is closed or cancelled. It waits without a
 * thread, and never past its deadline. Health checks and reflection are never limited.
 *
 * <p>A rejected call sends nothing, and ends as {@code UNAVAILABLE} with the {@link CallRejectedException} as its cause.
 * An answer of {@code UNAVAILABLE} or {@code RESOURCE_EXHAUSTED} lowers an adaptive limit. A missed deadline counts as any
 * other failure.
 *
 * <p>A call that had to wait is started on another thread. So add this interceptor first, which makes it run last, if
 * others read a thread-local.
 *
 * <p>Immutable.
 */
public final class LimiterClientInterceptor implements ClientInterceptor {

    private final @Nullable Limiter limiter;
    private final boolean propagates;

    /** Limits calls with this limiter, or this view of one. */
    public LimiterClientInterceptor(Limiter limiter) {
        this(requireNonNull(limiter, "limiter"), false);
    }

    private LimiterClientInterceptor(@Nullable Limiter limiter, boolean propagates) {
        this.limiter = limiter;
        this.propagates = propagates;
    }

    /** An interceptor that takes no permit, for a client that is only to {@link #propagate}. */
    public static LimiterClientInterceptor unlimited() {
        return new LimiterClientInterceptor(null, false);
    }

    /**
     * A copy that sends the {@link CallContext}: its priority and tenant as metadata, and its deadline as the call's,
     * unless the call has an earlier one.
     */
    public LimiterClientInterceptor propagate() {
        return new LimiterClientInterceptor(limiter, true);
    }

    @Override
    public <Q, A> ClientCall<Q, A> interceptCall(MethodDescriptor<Q, A> method, CallOptions options, Channel next) {
        if (Calls.isExempt(method)) {
            return next.newCall(method, options);
        }
        CallScope scope = CallScope.current();
        CallOptions sent = propagates ? withDeadlineOf(scope.context(), options) : options;
        ClientCall<Q, A> call = next.newCall(method, sent);
        if (limiter != null) {
            call = new LimitedClientCall<>(call, sent, limiter, scope);
        }
        return propagates ? sending(scope.context().withoutDeadline(), call) : call;
    }

    private static CallOptions withDeadlineOf(CallContext context, CallOptions options) {
        Deadline own = options.getDeadline();
        return context.timeLeft()
                .map(left -> Deadline.after(left.toNanos(), TimeUnit.NANOSECONDS))
                .filter(inherited -> own == null || inherited.isBefore(own))
                .map(options::withDeadline)
                .orElse(options);
    }

    private static <Q, A> ClientCall<Q, A> sending(CallContext context, ClientCall<Q, A> call) {
        return new SimpleForwardingClientCall<>(call) {
            @Override
            public void start(Listener<A> listener, Metadata headers) {
                CallContextHeaders.NAMES.forEach(name -> headers.discardAll(Calls.header(name)));
                CallContextHeaders.write(context, (name, value) -> headers.put(Calls.header(name), value));
                super.start(listener, headers);
            }
        };
    }
}
