package io.github.concurrencylimiter.grpc;

import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static io.github.concurrencylimiter.grpc.Fixture.assertIdle;
import static io.github.concurrencylimiter.grpc.Fixture.method;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.grpc.Fixture.Sent;
import io.github.concurrencylimiter.grpc.Fixture.Served;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.Context;
import io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Status;
import io.grpc.Status.Code;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ClientInterceptorTest extends EitherSideContract {

    private static final CallContext CHECKOUT =
            CallContext.empty().withPriority(Priority.HIGH).withTenant("acme").withTimeout(Duration.ofHours(1));

    @Override
    Fixture limited() throws IOException {
        return new Fixture(LimiterServerInterceptor.unlimited().trustCaller(), new LimiterClientInterceptor(limiter));
    }

    @Override
    void breakOtherSide() {
        grpc.server.shutdownNow();
    }

    @Test
    void nothingIsSentWithoutPropagate() {
        CHECKOUT.run(() -> grpc.send(MethodType.UNARY));

        Served call = grpc.next();
        assertThat(call.context()).isEqualTo(CallContext.empty());
        call.answer();
    }

    @Test
    void propagateKeepsAnEarlierDeadline() throws IOException {
        try (Fixture own =
                new Fixture(LimiterServerInterceptor.unlimited(), new LimiterClientInterceptor(limiter).propagate())) {
            CHECKOUT.run(() -> own.send(method(MethodType.UNARY), CallOptions.DEFAULT.withDeadlineAfter(5, MINUTES)));

            assertThat(own.next().context().timeLeft().orElseThrow()).isLessThanOrEqualTo(Duration.ofMinutes(5));
        }
    }

    @Test
    void fullShareIsNotTheFaultOfWhoeverCalledUs() {
        try (Permit share = limiter.forKey("acme").acquire()) {
            Status status = CHECKOUT.call(() -> grpc.send(MethodType.UNARY)).status();

            assertThat(status.getCode()).isEqualTo(Code.UNAVAILABLE);
            assertThat(status.getCause()).isInstanceOfSatisfying(CallRejectedException.class, rejected -> {
                assertThat(rejected.rejection().reason()).isEqualTo(Reason.KEY_FULL);
                assertThat(rejected.isCallersFault()).isFalse();
            });
        }
    }

    @Test
    void callFromInsideAnotherBorrowsItsPermit() {
        Sent sent = limiter.call(() -> grpc.send(MethodType.UNARY));
        Served call = grpc.next();
        assertThat(limiter.stats().running()).isOne();

        call.answer();

        assertThat(sent.code()).isEqualTo(Code.OK);
    }

    /** As when a later interceptor fetches a token. */
    @Test
    void whatStartsACallIsInsideItEvenAfterAWait() throws IOException {
        CompletableFuture<String> seen = new CompletableFuture<>();
        ClientInterceptor later = new ClientInterceptor() {
            @Override
            public <Q, A> ClientCall<Q, A> interceptCall(
                    MethodDescriptor<Q, A> method, CallOptions options, Channel next) {
                return new SimpleForwardingClientCall<>(next.newCall(method, options)) {
                    @Override
                    public void start(Listener<A> listener, Metadata headers) {
                        seen.complete(CallContext.current().priority()
                                + limiter.withMaxWait(Duration.ZERO).call(() -> " borrowed", no -> " rejected"));
                        super.start(listener, headers);
                    }
                };
            }
        };
        try (Fixture own =
                new Fixture(LimiterServerInterceptor.unlimited(), later, new LimiterClientInterceptor(limiter))) {
            try (Permit full = limiter.acquire()) {
                CHECKOUT.run(() -> own.send(MethodType.UNARY));
            }

            own.next().answer();
            assertThat(seen).isCompletedWithValue("HIGH borrowed");
        }
    }

    /** A blocking stub's executor runs nothing once its caller has stopped reading. */
    @Test
    void cancellationFreesThePermitThoughTheListenerNeverRuns() {
        CallOptions unread = CallOptions.DEFAULT.withExecutor(task -> {});
        grpc.send(MethodType.UNARY);
        grpc.next().answer();
        assertIdle(limiter);

        Context.CancellableContext context = Context.current().withCancellation();
        context.run(() -> grpc.send(method(MethodType.SERVER_STREAMING), unread));
        grpc.next();
        context.cancel(null);
    }

    @Test
    void callersDeadlinesDoNotLowerAnAdaptiveLimit() throws IOException {
        ConcurrencyLimiter adaptive = ConcurrencyLimiter.builder("adaptive")
                .maxConcurrent(50)
                .adaptive(true)
                .build();
        CallContext late = CallContext.empty().withTimeout(Duration.ZERO);
        try (Fixture own =
                new Fixture(LimiterServerInterceptor.unlimited(), new LimiterClientInterceptor(adaptive).propagate())) {
            for (int i = 0; i < 10; i++) {
                assertThat(late.call(() -> own.send(MethodType.UNARY)).code()).isEqualTo(Code.DEADLINE_EXCEEDED);
            }
        }

        assertThat(adaptive.stats().limit()).isEqualTo(50);
        assertIdle(adaptive);
    }

    @Test
    void refusalsLowerAnAdaptiveLimit() throws IOException {
        ConcurrencyLimiter adaptive = ConcurrencyLimiter.builder("adaptive")
                .maxConcurrent(50)
                .adaptive(true)
                .build();
        int atFirst = adaptive.stats().limit();
        try (Fixture own = new Fixture(LimiterServerInterceptor.unlimited(), new LimiterClientInterceptor(adaptive))) {
            own.work = call -> call.answers().onError(Status.RESOURCE_EXHAUSTED.asException());

            eventually(() -> {
                for (int i = 0; i < 20; i++) {
                    own.send(MethodType.UNARY).status();
                }
                assertThat(adaptive.stats().limit()).isLessThan(atFirst);
            });
        }
        assertIdle(adaptive);
    }
}
