package io.github.concurrencylimiter.spring.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.proxies;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.reflection;

import com.zaxxer.hikari.HikariDataSource;
import io.github.concurrencylimiter.spring.autoconfigure.ConcurrencyLimiterAutoConfiguration;
import io.github.concurrencylimiter.spring.autoconfigure.LimiterDataSourceAutoConfiguration;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.mockito.Mockito;
import org.springframework.aot.generate.GenerationContext;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.beans.factory.aot.AotServices;
import org.springframework.beans.factory.aot.BeanRegistrationAotProcessor;
import org.springframework.beans.factory.aot.BeanRegistrationCode;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.beans.factory.support.RegisteredBean;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

class DataSourceHintsTest {

    private static RuntimeHints hintsFor(Class<?> beanClass) {
        DefaultListableBeanFactory beans = new DefaultListableBeanFactory();
        beans.registerBeanDefinition("bean", new RootBeanDefinition(beanClass));
        RuntimeHints hints = new RuntimeHints();
        GenerationContext generation = Mockito.mock(GenerationContext.class);
        Mockito.when(generation.getRuntimeHints()).thenReturn(hints);
        AotServices.factories().load(BeanRegistrationAotProcessor.class).stream()
                .filter(each -> each.getClass().getPackage().equals(DataSourceHintsTest.class.getPackage()))
                .map(processor -> processor.processAheadOfTime(RegisteredBean.of(beans, "bean")))
                .filter(Objects::nonNull)
                .forEach(contribution -> contribution.applyTo(generation, Mockito.mock(BeanRegistrationCode.class)));
        return hints;
    }

    private static <T extends DataSource> void withProxyOf(Class<T> type, Consumer<Class<?>> check) {
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        ConcurrencyLimiterAutoConfiguration.class, LimiterDataSourceAutoConfiguration.class))
                .withBean("dataSource", type)
                .withPropertyValues(
                        "concurrency-limiter.instances.db.max-concurrent=1",
                        "concurrency-limiter.data-sources[0].bean=dataSource",
                        "concurrency-limiter.data-sources[0].limiter=db")
                .run(context -> check.accept(context.getBean("dataSource").getClass()));
    }

    @Test
    void connectionsAndPrivateFieldsHaveHints() {
        RuntimeHints hints = hintsFor(HikariDataSource.class);

        assertThat(List.of(
                        Connection.class,
                        Statement.class,
                        PreparedStatement.class,
                        CallableStatement.class,
                        ResultSet.class,
                        DatabaseMetaData.class))
                .allSatisfy(type -> assertThat(hints)
                        .matches(proxies().forInterfaces(type))
                        .matches(reflection().onType(type).withMemberCategory(MemberCategory.INVOKE_PUBLIC_METHODS)));
        assertThat(hints.reflection().getTypeHint(HikariDataSource.class).fields())
                .map(field -> field.getName())
                .containsExactly("pool");
        assertThat(List.<Class<?>>of(ThreadPoolTaskExecutor.class, ThreadPoolTaskScheduler.class))
                .allSatisfy(
                        pool -> assertThat(hints.reflection().getTypeHint(pool).fields())
                                .map(field -> field.getName())
                                .containsExactly("taskDecorator"));
    }

    @Test
    void subclassThatIsUsedAtRunTimeIsMadeAheadOfIt() {
        RuntimeHints hints = hintsFor(HikariDataSource.class);

        withProxyOf(
                HikariDataSource.class,
                proxy -> assertThat(hints).matches(reflection().onType(proxy)));
    }

    @Test
    void finalClassHasAHintForItsInterfaces() {
        RuntimeHints hints = hintsFor(JdbcDataSource.class);

        withProxyOf(
                JdbcDataSource.class,
                proxy -> assertThat(hints).matches(proxies().forInterfaces(proxy.getInterfaces())));
    }

    static class CannotBeSubclassed extends DelegatingDataSource {
        private CannotBeSubclassed() {}
    }

    @ParameterizedTest
    @ValueSource(classes = {DataSource.class, CannotBeSubclassed.class})
    void noDataSourceStopsTheBuild(Class<?> type) {
        assertThatNoException().isThrownBy(() -> hintsFor(type));
    }

    @Test
    void otherBeansHaveNone() {
        assertThat(hintsFor(String.class).proxies().jdkProxyHints()).isEmpty();
    }
}
