package io.github.concurrencylimiter.grpc;

import static io.github.concurrencylimiter.fixtures.Eventually.PATIENCE;
import static io.github.concurrencylimiter.fixtures.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.Permit;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ClientInterceptors;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Server;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A real server on loopback, with one method of each kind, and a channel to it. The test ends each call itself. */
final class Fixture implements AutoCloseable {

    static final MethodDescriptor<String, String> HEALTH = method("grpc.health.v1.Health/Check", MethodType.UNARY);

    /** A call that has reached the service. */
    record Served(StreamObserver<String> answers, List<String> messages, CallContext context, String thread) {
        void answer() {
            answers.onNext("answer");
            answers.onCompleted();
        }
    }

    /** A call as its client sees it. */
    record Sent(ClientCall<String, String> call, List<String> answers, CompletableFuture<Status> end) {
        Status status() {
            return end.orTimeout(PATIENCE.toNanos(), NANOSECONDS).join();
        }

        Status.Code code() {
            return status().getCode();
        }
    }

    final BlockingQueue<Served> served = new LinkedBlockingQueue<>();
    final Server server;
    final ManagedChannel transport;
    final Channel channel;

    /** What the service does first. */
    volatile Consumer<Served> work = call -> {};

    Fixture(ServerInterceptor onServer, ClientInterceptor... onClient) throws IOException {
        ServerServiceDefinition.Builder stock = ServerServiceDefinition.builder("shop.Stock");
        stock.addMethod(method(MethodType.UNARY), ServerCalls.asyncUnaryCall(this::serveOne));
        stock.addMethod(method(MethodType.SERVER_STREAMING), ServerCalls.asyncServerStreamingCall(this::serveOne));
        stock.addMethod(method(MethodType.CLIENT_STREAMING), ServerCalls.asyncClientStreamingCall(this::serveMany));
        stock.addMethod(method(MethodType.BIDI_STREAMING), ServerCalls.asyncBidiStreamingCall(this::serveMany));
        ServerCallHandler<String, String> health = ServerCalls.asyncUnaryCall(this::serveOne);
        server = NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .addService(stock.build())
                .addService(ServerServiceDefinition.builder("grpc.health.v1.Health")
                        .addMethod(HEALTH, health)
                        .build())
                .intercept(onServer)
                .build()
                .start();
        transport = NettyChannelBuilder.forAddress(
                        new InetSocketAddress(InetAddress.getLoopbackAddress(), server.getPort()))
                .usePlaintext()
                .build();
        channel = ClientInterceptors.intercept(transport, onClient);
    }

    static MethodDescriptor<String, String> method(MethodType kind) {
        return method("shop.Stock/" + kind, kind);
    }

    private static MethodDescriptor<String, String> method(String name, MethodType kind) {
        MethodDescriptor.Marshaller<String> text = new MethodDescriptor.Marshaller<>() {
            @Override
            public InputStream stream(String value) {
                return new ByteArrayInputStream(value.getBytes(UTF_8));
            }

            @Override
            public String parse(InputStream stream) {
                try {
                    return new String(stream.readAllBytes(), UTF_8);
                } catch (IOException failure) {
                    throw new UncheckedIOException(failure);
                }
            }
        };
        return MethodDescriptor.newBuilder(text, text)
                .setFullMethodName(name)
                .setType(kind)
                .build();
    }

    private void serveOne(String message, StreamObserver<String> answers) {
        serve(answers, List.of(message));
    }

    private StreamObserver<String> serveMany(StreamObserver<String> answers) {
        List<String> messages = new CopyOnWriteArrayList<>();
        serve(answers, messages);
        return new StreamObserver<>() {
            @Override
            public void onNext(String message) {
                messages.add(message);
            }

            @Override
            public void onError(Throwable failure) {}

            @Override
            public void onCompleted() {
                messages.add("end");
            }
        };
    }

    private void serve(StreamObserver<String> answers, List<String> messages) {
        Served call = new Served(
                answers, messages, CallContext.current(), Thread.currentThread().getName());
        work.accept(call);
        served.add(call);
    }

    Served next() {
        eventually(() -> assertThat(served).isNotEmpty());
        return served.remove();
    }

    Sent send(MethodType kind) {
        return send(method(kind), CallOptions.DEFAULT);
    }

    /** Sends what {@link #messagesOf} says, and closes its side. */
    Sent send(MethodDescriptor<String, String> method, CallOptions options) {
        Sent sent = new Sent(channel.newCall(method, options), new CopyOnWriteArrayList<>(), new CompletableFuture<>());
        ClientCall.Listener<String> listener = new ClientCall.Listener<>() {
            @Override
            public void onMessage(String answer) {
                sent.answers().add(answer);
            }

            @Override
            public void onClose(Status status, Metadata trailers) {
                sent.end().complete(status);
            }
        };
        sent.call().start(listener, new Metadata());
        sent.call().request(2);
        messagesOf(method.getType()).stream()
                .filter(message -> !message.equals("end"))
                .forEach(sent.call()::sendMessage);
        sent.call().halfClose();
        return sent;
    }

    static List<String> messagesOf(MethodType kind) {
        return kind.clientSendsOneMessage() ? List.of("1") : List.of("1", "2", "3", "end");
    }

    static void awaitWaiting(ConcurrencyLimiter limiter, int calls) {
        eventually(() -> assertThat(limiter.stats().waiting()).isEqualTo(calls));
    }

    static void assertIdle(ConcurrencyLimiter limiter) {
        eventually(() -> assertThat(limiter.stats().running() + limiter.stats().waiting())
                .isZero());
        Stream.generate(limiter::acquire)
                .limit(limiter.stats().limit())
                .toList()
                .forEach(Permit::close);
    }

    @Override
    public void close() {
        transport.shutdownNow();
        server.shutdownNow();
    }
}
