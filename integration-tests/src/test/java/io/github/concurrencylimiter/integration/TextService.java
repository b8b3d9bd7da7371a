package io.github.concurrencylimiter.integration;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.grpc.BindableService;
import io.grpc.MethodDescriptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.stub.ServerCalls;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.springframework.boot.SpringBootVersion;

/** gRPC services whose unary methods take and give text, and so need no generated code. */
public final class TextService {

    private static final MethodDescriptor.Marshaller<String> TEXT = new MethodDescriptor.Marshaller<>() {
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

    private TextService() {}

    /** The settings for Spring gRPC, with a server of its own on this loopback port. */
    public static String serverOn(int port) {
        return """
                test.uses=grpc
                spring.grpc.server.servlet.enabled=false
                spring.grpc.server.%s=127.0.0.1
                spring.grpc.server.port=%d
                """.formatted(SpringBootVersion.getVersion().startsWith("3.") ? "host" : "address", port);
    }

    public static MethodDescriptor<String, String> method(String fullName) {
        return MethodDescriptor.newBuilder(TEXT, TEXT)
                .setFullMethodName(fullName)
                .setType(MethodDescriptor.MethodType.UNARY)
                .build();
    }

    public static BindableService of(String service, Map<String, UnaryOperator<String>> methods) {
        ServerServiceDefinition.Builder definition = ServerServiceDefinition.builder(service);
        methods.forEach((name, work) ->
                definition.addMethod(method(service + "/" + name), ServerCalls.asyncUnaryCall((request, answers) -> {
                    answers.onNext(work.apply(request));
                    answers.onCompleted();
                })));
        return definition::build;
    }
}
