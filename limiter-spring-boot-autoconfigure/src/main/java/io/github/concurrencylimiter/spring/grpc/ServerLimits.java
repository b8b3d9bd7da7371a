package io.github.concurrencylimiter.spring.grpc;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.CallContextHeaders;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.grpc.LimiterServerInterceptor;
import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.diagnostics.TestSlice;
import io.github.concurrencylimiter.spring.registry.LimiterCatalog;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties.GrpcServer;
import io.github.concurrencylimiter.spring.settings.SettingText;
import io.grpc.BindableService;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.core.PriorityOrdered;

/**
 * Gives each call to the first entry of {@code grpc.server} that matches it. One that matches none still has its deadline
 * in its context, and a rejection from further in explained.
 *
 * <p>It runs before every other interceptor. A call that had to wait starts on another thread, where the thread-locals
 * of earlier ones, such as Spring Security's, would be missing.
 */
public final class ServerLimits implements ServerInterceptor, PriorityOrdered, SmartInitializingSingleton {

    private static final Pattern KEY = Pattern.compile("(?i)header\\s*:\\s*([\\w.-]+)(?<!-bin)");
    private static final ServerInterceptor UNLIMITED = LimiterServerInterceptor.unlimited();

    private record Entry(
            MethodPattern methods,
            ServerInterceptor interceptor,
            @Nullable Priority priority,
            Metadata.@Nullable Key<String> key) {

        CallContext contextOf(Metadata headers) {
            CallContext context = priority == null
                    ? CallContext.current()
                    : CallContext.current().withPriority(priority);
            // Calls without the header share one key, so that leaving it out gains nothing.
            return key == null
                    ? context
                    : context.withTenant(
                            CallContextHeaders.boundedTenant(Objects.requireNonNullElse(headers.get(key), "")));
        }
    }

    private final ConcurrencyLimiterProperties properties;
    private final LimiterCatalog catalog;
    private final ListableBeanFactory beans;
    private volatile List<Entry> entries = List.of();

    public ServerLimits(ConcurrencyLimiterProperties properties, LimiterCatalog catalog, ListableBeanFactory beans) {
        this.properties = properties;
        this.catalog = catalog;
        this.beans = beans;
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public <Q, A> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
        for (Entry entry : entries) {
            if (entry.methods().matches(call.getMethodDescriptor().getFullMethodName())) {
                return entry.contextOf(headers).call(() -> entry.interceptor().interceptCall(call, headers, next));
            }
        }
        return UNLIMITED.interceptCall(call, headers, next);
    }

    @Override
    public void afterSingletonsInstantiated() {
        if (!properties.enabled() || properties.grpc().server().isEmpty()) {
            return;
        }
        List<String> served = beans.getBeanProvider(BindableService.class).stream()
                .flatMap(service -> service.bindService().getMethods().stream())
                .map(method -> method.getMethodDescriptor().getFullMethodName())
                .filter(name -> !name.startsWith("grpc.health.") && !name.startsWith("grpc.reflection."))
                .sorted()
                .toList();
        List<String> unmatched = new ArrayList<>(served);
        List<Entry> checked = new ArrayList<>();
        for (GrpcServer settings : properties.grpc().server()) {
            String setting = "concurrency-limiter.grpc.server[" + checked.size() + "]";
            Entry entry = entryOf(settings, setting);
            if (!unmatched.removeIf(entry.methods()::matches) && !TestSlice.isMarked(beans)) {
                throw matchesNothing(setting, entry.methods(), served);
            }
            checked.add(entry);
        }
        entries = List.copyOf(checked);
    }

    private Entry entryOf(GrpcServer settings, String setting) {
        MethodPattern methods = MethodPattern.parse(settings.method(), setting);
        LimiterServerInterceptor interceptor;
        if (settings.limiter() == null && settings.trustCaller()) {
            interceptor = LimiterServerInterceptor.unlimited();
        } else {
            // The priority goes by the context and not by the view, so that a trusted caller's can win over it.
            interceptor = new LimiterServerInterceptor(
                    catalog.use(settings, setting, methods.text()).limiter().withOrigin(methods.text()));
        }
        String key = settings.key();
        return new Entry(
                methods,
                settings.trustCaller() ? interceptor.trustCaller() : interceptor,
                settings.priority(),
                key == null ? null : headerOf(key, setting));
    }

    private Metadata.Key<String> headerOf(String key, String setting) {
        Matcher header = KEY.matcher(key.strip());
        String subject = setting + ".key is " + SettingText.quote(key);
        if (!header.matches()) {
            throw new LimiterSetupException(
                    subject + ", which names no text header.", "Write header:NAME, such as \"header:x-tenant\".");
        }
        if (catalog.all().stream().noneMatch(limiter -> limiter.settings().takesKeys()) && !properties.propagates()) {
            throw new LimiterSetupException(
                    subject + ", but no limiter takes keys, and no client passes them on.",
                    "Give a limiter max-concurrent-per-key or queue-order round-robin, or remove the key.");
        }
        return Metadata.Key.of(header.group(1), Metadata.ASCII_STRING_MARSHALLER);
    }

    private static LimiterSetupException matchesNothing(String setting, MethodPattern methods, List<String> served) {
        String subject = setting + ".method is " + SettingText.quote(methods.text());
        if (served.stream().anyMatch(methods::matches)) {
            return new LimiterSetupException(
                    subject + ", but earlier entries take all of its methods.", "Move it up, or remove it.");
        }
        return new LimiterSetupException(
                subject + ", which matches no method of a gRPC service.",
                served.isEmpty()
                        ? "Declare the service as a bean, or remove the entry."
                        : "The methods are: " + String.join(", ", served) + ".");
    }
}
