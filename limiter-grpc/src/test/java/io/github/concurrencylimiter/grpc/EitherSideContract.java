package io.github.concurrencylimiter.grpc;

import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static io.github.concurrencylimiter.grpc.Fixture.assertIdle;
import static io.github.concurrencylimiter.grpc.Fixture.awaitWaiting;
import static io.github.concurrencylimiter.grpc.Fixture.method;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.grpc.Fixture.Sent;
import io.github.concurrencylimiter.grpc.Fixture.Served;
import io.grpc.CallOptions;
import io.grpc.Context;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Status;
import io.grpc.Status.Code;
import io.grpc.stub.ClientCalls;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What holds whether the limit is on the server or on the client. It is one call, and one more may wait. */
abstract class EitherSideContract {

    @Retention(RetentionPolicy.RUNTIME)
    @ParameterizedTest
    @EnumSource(names = "UNKNOWN", mode = EnumSource.Mode.EXCLUDE)
    @interface EveryKind {}

    final ConcurrencyLimiter limiter = ConcurrencyLimiter.builder("stock")
            .maxConcurrent(1)
            .queueSize(1)
            .queueTimeout(Duration.ofMinutes(1))
            .maxConcurrentPerKey(1)
            .queueSizePerKey(0)
            .build();

    Fixture grpc;
    private boolean mayHaveServed;

    abstract Fixture limited() throws IOException;

    @BeforeEach
    void start() throws IOException {
        grpc = limited();
    }

    @AfterEach
    void nothingLeakedAndNothingElseRan() {
        try (Fixture closing = grpc) {
            assertIdle(limiter);
            assertThat(mayHaveServed || grpc.served.isEmpty())
                    .as("no other call ran")
                    .isTrue();
        }
    }

    @EveryKind
    void oneRunsOneWaitsAndTheThirdIsRejected(MethodType kind) {
        Sent first = grpc.send(kind);
        Served running = grpc.next();
        Sent second = grpc.send(kind);
        awaitWaiting(limiter, 1);

        Status refusal = grpc.send(kind).status();
        assertThat(refusal.getCode()).isEqualTo(Code.UNAVAILABLE);
        assertThat(refusal.getDescription()).isNotBlank();
        assertThat(grpc.served).isEmpty();

        running.answer();
        Served resumed = grpc.next();
        eventually(() -> assertThat(resumed.messages()).isEqualTo(Fixture.messagesOf(kind)));
        assertThat(limiter.stats().running()).isOne();
        resumed.answer();

        assertThat(List.of(first.code(), second.code())).containsOnly(Code.OK);
        assertThat(second.answers()).containsExactly("answer");
    }

    @EveryKind
    void cancelledCallFreesItsPlaceOrItsPermit(MethodType kind) {
        Sent running = grpc.send(kind);
        grpc.next();
        Sent waiting = grpc.send(kind);
        awaitWaiting(limiter, 1);

        waiting.call().cancel("No longer wanted", null);
        awaitWaiting(limiter, 0);
        running.call().cancel("No longer wanted", null);

        assertThat(List.of(waiting.code(), running.code())).containsOnly(Code.CANCELLED);
    }

    @EveryKind
    void cancelledContextFreesThePlace(MethodType kind) {
        try (Permit full = limiter.acquire()) {
            Context.CancellableContext context = Context.current().withCancellation();
            List<Sent> sent = new ArrayList<>();
            context.run(() -> sent.add(grpc.send(kind)));
            awaitWaiting(limiter, 1);

            context.cancel(null);

            assertThat(sent.get(0).code()).isEqualTo(Code.CANCELLED);
            awaitWaiting(limiter, 0);
        }
    }

    @EveryKind
    void brokenConnectionFreesThePermit(MethodType kind) {
        Sent running = grpc.send(kind);
        grpc.next();

        breakOtherSide();

        assertThat(running.code()).isNotEqualTo(Code.OK);
    }

    abstract void breakOtherSide();

    @EveryKind
    void serviceThatThrowsFreesThePermitAlsoAfterAWait(MethodType kind) {
        grpc.work = call -> {
            throw new IllegalStateException("A fault in the service, which this test provokes");
        };
        assertThat(grpc.send(kind).code()).isEqualTo(Code.UNKNOWN);
        assertIdle(limiter);

        Sent waiting;
        try (Permit full = limiter.acquire()) {
            waiting = grpc.send(kind);
            awaitWaiting(limiter, 1);
        }
        assertThat(waiting.code()).isEqualTo(Code.UNKNOWN);
    }

    @EveryKind
    void deadlineEndsTheWaitAndNoWorkStarts(MethodType kind) {
        try (Permit full = limiter.acquire()) {
            Sent late = grpc.send(method(kind), CallOptions.DEFAULT.withDeadlineAfter(100, MILLISECONDS));

            assertThat(late.code()).isEqualTo(Code.DEADLINE_EXCEEDED);
            awaitWaiting(limiter, 0);
        }
    }

    @Test
    void healthIsNeverLimited() {
        try (Permit full = limiter.acquire()) {
            Sent check = grpc.send(Fixture.HEALTH, CallOptions.DEFAULT);
            grpc.next().answer();

            assertThat(check.code()).isEqualTo(Code.OK);
        }
    }

    @Test
    void blockingCallerWakesForAnAnswerAndForARejection() {
        grpc.work = Served::answer;
        CompletableFuture<String> waiting;
        try (Permit full = limiter.acquire()) {
            waiting = callBlocking();
            awaitWaiting(limiter, 1);

            assertThat(Status.fromThrowable(callBlocking()
                                    .handle((answer, failure) -> failure)
                                    .join())
                            .getCode())
                    .isEqualTo(Code.UNAVAILABLE);
        }
        assertThat(waiting.join()).isEqualTo("answer");
        grpc.next();
    }

    private CompletableFuture<String> callBlocking() {
        return CompletableFuture.supplyAsync(
                        () -> ClientCalls.blockingUnaryCall(
                                grpc.channel, method(MethodType.UNARY), CallOptions.DEFAULT, "1"),
                        task -> new Thread(task).start())
                .orTimeout(30_000, MILLISECONDS);
    }

    @Test
    void permitIsBackBeforeTheCallerHearsOfTheEnd() {
        limiter.setQueueSize(0);
        grpc.work = Served::answer;
        for (int i = 0; i < 50; i++) {
            assertThat(grpc.send(MethodType.UNARY).code()).isEqualTo(Code.OK);
            grpc.next();
        }
    }

    @Test
    void cancellationRacingTheGrantLosesNoPermit() {
        // The server may hear of a call, and of its cancellation, only when later ones have been sent.
        limiter.setQueueSize(1_000);
        Random random = new Random(26);
        MethodType[] kinds = MethodType.values();
        for (int i = 0; i < 200; i++) {
            Permit full = limiter.acquire();
            Sent sent = grpc.send(kinds[random.nextInt(4)]);
            CompletableFuture<Void> grant = CompletableFuture.runAsync(full::close);
            sent.call().cancel("No longer wanted", null);
            grant.join();

            assertThat(sent.code()).isEqualTo(Code.CANCELLED);
        }
        mayHaveServed = true;
    }
}
