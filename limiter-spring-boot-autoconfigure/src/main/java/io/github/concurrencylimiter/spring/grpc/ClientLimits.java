package io.github.concurrencylimiter.spring.grpc;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.grpc.LimiterClientInterceptor;
import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.registry.LimiterCatalog;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.GrpcClient;
import io.github.concurrencylimiter.spring.settings.SettingText;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.MethodDescriptor;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.core.Ordered;
import org.springframework.util.function.SingletonSupplier;

/**
 * Gives each call to the first entry of {@code grpc.clients} that matches it. It runs after every other interceptor, so
 * that those still run on the caller's thread when a call has to wait.
 */
public final class ClientLimits implements ClientInterceptor, Ordered, SmartInitializingSingleton {

    private record Entry(
            MethodPattern methods,
            ClientInterceptor interceptor,
            @Nullable Priority priority) {}

    /** Read at the first call or once all beans exist, since a limiter bean may itself need a channel. */
    private final SingletonSupplier<List<Entry>> entries;

    public ClientLimits(ConcurrencyLimiterProperties properties, LimiterCatalog catalog) {
        this.entries = SingletonSupplier.of(
                () -> properties.enabled() ? read(properties.grpc().clients(), catalog) : List.of());
    }

    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }

    @Override
    public void afterSingletonsInstantiated() {
        entries.obtain();
    }

    @Override
    public <Q, A> ClientCall<Q, A> interceptCall(MethodDescriptor<Q, A> method, CallOptions options, Channel next) {
        for (Entry entry : entries.obtain()) {
            if (entry.methods().matches(method.getFullMethodName())) {
                Priority priority = entry.priority();
                CallContext context = CallContext.current();
                return (priority == null ? context : context.withPriority(priority))
                        .call(() -> entry.interceptor().interceptCall(method, options, next));
            }
        }
        return next.newCall(method, options);
    }

    private static List<Entry> read(List<GrpcClient> clients, LimiterCatalog catalog) {
        List<Entry> entries = new ArrayList<>();
        for (GrpcClient settings : clients) {
            String setting = "concurrency-limiter.grpc.clients[" + entries.size() + "]";
            MethodPattern methods = MethodPattern.parse(settings.method(), setting);
            if (entries.stream().anyMatch(earlier -> earlier.methods().matches(methods.text()))) {
                throw new LimiterSetupException(
                        setting + ".method is " + SettingText.quote(methods.text())
                                + ", but an earlier entry takes all of its methods.",
                        "Move it up, or remove it.");
            }
            LimiterClientInterceptor interceptor = settings.limiter() == null && settings.propagate()
                    ? LimiterClientInterceptor.unlimited()
                    : new LimiterClientInterceptor(
                            catalog.use(settings, setting, methods.text()).view());
            entries.add(new Entry(
                    methods, settings.propagate() ? interceptor.propagate() : interceptor, settings.priority()));
        }
        return entries;
    }
}
