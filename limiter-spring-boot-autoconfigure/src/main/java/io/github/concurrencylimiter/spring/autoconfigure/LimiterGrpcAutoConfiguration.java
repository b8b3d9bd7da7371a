package io.github.concurrencylimiter.spring.autoconfigure;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.grpc.ClientLimits;
import io.github.concurrencylimiter.spring.grpc.ServerLimits;
import io.github.concurrencylimiter.spring.registry.LimiterCatalog;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.grpc.client.GlobalClientInterceptor;
import org.springframework.grpc.server.GlobalServerInterceptor;

/** Applies {@code concurrency-limiter.grpc} to the servers and channels of Spring gRPC. */
@AutoConfiguration(after = ConcurrencyLimiterAutoConfiguration.class)
@ConditionalOnBean(LimiterCatalog.class)
public final class LimiterGrpcAutoConfiguration {

    private static final String SPRING_GRPC = "org.springframework.grpc.server.GlobalServerInterceptor";

    @Bean
    @ConditionalOnMissingClass(SPRING_GRPC)
    SmartInitializingSingleton concurrencyLimiterGrpcCheck(ConcurrencyLimiterProperties properties) {
        ConcurrencyLimiterProperties.Grpc grpc = properties.grpc();
        return () -> {
            if (properties.enabled()
                    && !(grpc.server().isEmpty() && grpc.clients().isEmpty())) {
                throw new LimiterSetupException(
                        "concurrency-limiter.grpc is set, but the application has no Spring gRPC to apply it to.",
                        "Add Spring gRPC, or remove those settings and add a LimiterServerInterceptor or"
                                + " LimiterClientInterceptor yourself.");
            }
        };
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = SPRING_GRPC)
    static class Interceptors {

        @Bean
        @GlobalServerInterceptor
        ServerLimits concurrencyLimiterGrpcServer(
                ConcurrencyLimiterProperties properties, LimiterCatalog catalog, ListableBeanFactory beans) {
            return new ServerLimits(properties, catalog, beans);
        }

        @Bean
        @GlobalClientInterceptor
        ClientLimits concurrencyLimiterGrpcClients(ConcurrencyLimiterProperties properties, LimiterCatalog catalog) {
            return new ClientLimits(properties, catalog);
        }
    }
}
