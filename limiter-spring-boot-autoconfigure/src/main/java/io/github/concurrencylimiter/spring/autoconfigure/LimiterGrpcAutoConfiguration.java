package io.github.concurrencylimiter.spring.autoconfigure;

import io.github.concurrencylimiter.spring.grpc.ClientLimits;
import io.github.concurrencylimiter.spring.grpc.GrpcSetUp;
import io.github.concurrencylimiter.spring.grpc.ServerLimits;
import io.github.concurrencylimiter.spring.registry.LimiterCatalog;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingClass;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.grpc.client.ClientInterceptorsConfigurer;
import org.springframework.grpc.client.GlobalClientInterceptor;
import org.springframework.grpc.server.GlobalServerInterceptor;
import org.springframework.grpc.server.service.GrpcServiceConfigurer;

/** Applies {@code concurrency-limiter.grpc} to the servers and channels of Spring gRPC. */
@AutoConfiguration(after = ConcurrencyLimiterAutoConfiguration.class)
@ConditionalOnBean(LimiterCatalog.class)
public final class LimiterGrpcAutoConfiguration {

    private static final String SPRING_GRPC = "org.springframework.grpc.server.GlobalServerInterceptor";

    @Bean
    @ConditionalOnMissingClass(SPRING_GRPC)
    SmartInitializingSingleton concurrencyLimiterGrpcCheck(ApplicationContext context) {
        return () -> GrpcSetUp.check(context, false, false);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = SPRING_GRPC)
    static class Interceptors {

        @Bean
        SmartInitializingSingleton concurrencyLimiterGrpcCheck(ApplicationContext context) {
            return () -> GrpcSetUp.check(
                    context,
                    context.getBeanNamesForType(GrpcServiceConfigurer.class).length > 0,
                    context.getBeanNamesForType(ClientInterceptorsConfigurer.class).length > 0);
        }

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
