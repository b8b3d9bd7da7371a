package io.github.concurrencylimiter.spring.grpc;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.diagnostics.TestSlice;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import org.springframework.context.ApplicationContext;

/** Refuses entries that nothing would apply. It uses no type of gRPC's, which may be what is missing. */
public final class GrpcSetUp {

    private GrpcSetUp() {}

    /** The flags say whether Spring gRPC gives its global interceptors to a server, and to channels. */
    public static void check(ApplicationContext context, boolean hasServer, boolean hasChannels) {
        ConcurrencyLimiterProperties properties = context.getBean(ConcurrencyLimiterProperties.class);
        if (!properties.enabled() || TestSlice.isMarked(context)) {
            return;
        }
        if (!hasServer && !properties.grpc().server().isEmpty()) {
            refuseUnlessOff(context, "server", "server", "LimiterServerInterceptor");
        }
        if (!hasChannels && !properties.grpc().clients().isEmpty()) {
            refuseUnlessOff(context, "clients", "client", "LimiterClientInterceptor");
        }
    }

    private static void refuseUnlessOff(ApplicationContext context, String setting, String side, String interceptor) {
        if (context.getEnvironment().getProperty("spring.grpc." + side + ".enabled", Boolean.class, true)) {
            throw new LimiterSetupException(
                    "concurrency-limiter.grpc." + setting + " is set, but the application has no Spring gRPC " + side
                            + ".",
                    "Add one, or remove those entries and use a " + interceptor + " yourself.");
        }
    }
}
