package io.github.concurrencylimiter.grpc;

import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static io.github.concurrencylimiter.grpc.Fixture.awaitWaiting;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.CallScope;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.Rejection.Reason;
import io.github.concurrencylimiter.grpc.Fixture.Sent;
import io.github.concurrencylimiter.grpc.Fixture.Served;
import io.grpc.Context;
import io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.grpc.Status.Code;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ServerInterceptorTest extends EitherSideContract {

    private static final CallContext CHECKOUT = CallContext.empty()
            .withPriority(Priority.HIGH)
            .withTenant("Müller & Söhne")
            .withTimeout(Duration.ofHours(1));

    @Override
    Fixture limited() throws IOException {
        return new Fixture(
                new LimiterServerInterceptor(limiter).trustCaller(),
                LimiterClientInterceptor.unlimited().propagate());
    }

    @Override
    void breakOtherSide() {
        grpc.transport.shutdownNow();
    }

    @EveryKind
    void contextReachesTheServiceThroughAWaitAndItsCallsBorrowThePermit(MethodType kind) {
        grpc.work = call -> limiter.withMaxWait(Duration.ZERO).run(() -> {});
        try (Permit full = limiter.acquire()) {
            CHECKOUT.run(() -> grpc.send(kind));
            awaitWaiting(limiter, 1);
        }

        Served call = grpc.next();
        assertThat(call.context().priority()).isEqualTo(Priority.HIGH);
        assertThat(call.context().tenant()).contains("Müller & Söhne");
        assertThat(call.context().timeLeft().orElseThrow()).isBetween(Duration.ofMinutes(30), Duration.ofHours(1));
        if (kind.clientSendsOneMessage()) {
            assertThat(call.thread()).startsWith("grpc-default-executor");
        }
        call.answer();
    }

    @Test
    void permitThatACallLeavesOpenIsNotLentToTheNextOnItsThread() throws IOException {
        CompletableFuture<Boolean> lentAfterwards = new CompletableFuture<>();
        ServerInterceptor around = new ServerInterceptor() {
            @Override
            public <Q, A> ServerCall.Listener<Q> interceptCall(
                    ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
                ServerCall.Listener<Q> listener =
                        LimiterServerInterceptor.unlimited().interceptCall(call, headers, next);
                lentAfterwards.complete(limiter.isHeldByCurrentThread());
                return listener;
            }
        };
        try (Permit connection = limiter.acquire();
                Fixture own = new Fixture(around)) {
            own.work = call -> CallScope.lend(connection);
            own.send(MethodType.BIDI_STREAMING);

            own.next().answer();
            assertThat(lentAfterwards.join()).isFalse();
        }
    }

    @Test
    void untrustedCallerSetsOnlyTheDeadline() throws IOException {
        try (Fixture wary = new Fixture(
                new LimiterServerInterceptor(limiter),
                LimiterClientInterceptor.unlimited().propagate())) {
            CHECKOUT.run(() -> wary.send(MethodType.UNARY));

            Served call = wary.next();
            assertThat(call.context().withoutDeadline()).isEqualTo(CallContext.empty());
            assertThat(call.context().timeLeft()).isPresent();
        }
    }

    @Test
    void tenantOverItsShareIsToldSoAndNothingOfTheLimiter() {
        CHECKOUT.run(() -> grpc.send(MethodType.UNARY));
        Served running = grpc.next();

        Status refusal = CHECKOUT.call(() -> grpc.send(MethodType.UNARY)).status();

        assertThat(refusal.getCode()).isEqualTo(Code.RESOURCE_EXHAUSTED);
        assertThat(refusal.getDescription()).isNotBlank().doesNotContain("stock");
        running.answer();
    }

    @EveryKind
    void rejectionInTheServiceIsExplainedWhetherThrownOrPassedOn(MethodType kind) {
        grpc.work = call -> {
            throw new IllegalStateException(rejected(Reason.KEY_FULL));
        };
        assertThat(grpc.send(kind).code()).isEqualTo(Code.RESOURCE_EXHAUSTED);

        grpc.work = call -> {};
        assertThat(codeFor(kind, rejected(Reason.TIMEOUT))).isEqualTo(Code.UNAVAILABLE);
        assertThat(codeFor(kind, rejected(Reason.KEY_FULL).excuseCaller())).isEqualTo(Code.UNAVAILABLE);
        assertThat(codeFor(kind, Status.ABORTED.withCause(rejected(Reason.FULL)).asException()))
                .isEqualTo(Code.ABORTED);
    }

    private Code codeFor(MethodType kind, Exception failure) {
        Sent sent = grpc.send(kind);
        grpc.next().answers().onError(failure);
        return sent.code();
    }

    private static CallRejectedException rejected(Reason reason) {
        return new CallRejectedException(Rejection.of("inner", reason));
    }

    @Test
    void cancelledMethodKeepsItsPermitWhileItStillRuns() {
        CompletableFuture<Context> started = new CompletableFuture<>();
        CompletableFuture<Void> finish = new CompletableFuture<>();
        grpc.work = call -> {
            started.complete(Context.current());
            finish.join();
        };
        Sent sent = grpc.send(MethodType.UNARY);
        Context context = started.join();

        sent.call().cancel("No longer wanted", null);

        eventually(() -> assertThat(context.isCancelled()).isTrue());
        assertThat(limiter.stats().running()).isOne();
        finish.complete(null);
        grpc.next();
    }

    /** As when the server's executor is behind, and gets to the call, or to its message, too late. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void callThatIsLateWithoutHavingWaitedDoesNotRun(boolean afterItsStart) throws IOException {
        CompletableFuture<Void> handled = new CompletableFuture<>();
        ServerInterceptor slow = new ServerInterceptor() {
            @Override
            public <Q, A> ServerCall.Listener<Q> interceptCall(
                    ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
                // An earlier deadline than gRPC's own, so that gRPC does not end the call first.
                CallContext context = CallContext.empty().withTimeout(Duration.ofMillis(afterItsStart ? 200 : 0));
                ServerCall.Listener<Q> limited =
                        context.call(() -> new LimiterServerInterceptor(limiter).interceptCall(call, headers, next));
                return new SimpleForwardingServerCallListener<>(limited) {
                    @Override
                    public void onHalfClose() {
                        eventually(() -> assertThat(context.timeLeft()).contains(Duration.ZERO));
                        super.onHalfClose();
                    }

                    @Override
                    public void onComplete() {
                        super.onComplete();
                        handled.complete(null);
                    }
                };
            }
        };
        try (Fixture behind = new Fixture(slow)) {
            assertThat(behind.send(MethodType.UNARY).code()).isEqualTo(Code.DEADLINE_EXCEEDED);
            handled.orTimeout(30_000, MILLISECONDS).join();
            assertThat(behind.served).isEmpty();
        }
    }
}
